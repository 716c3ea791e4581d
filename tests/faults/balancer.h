// A TCP load balancer on loopback, which can be told to lose what passes through it.
#pragma once

#include <atomic>
#include <string>
#include <thread>
#include <vector>

#include "tests/loopback_socket.h"

namespace tabgen {

// Gives each connection to the next server that accepts it. Thread-safe.
class Balancer {
 public:
  // The servers' loopback ports.
  explicit Balancer(std::vector<int> ports);
  ~Balancer();

  const std::string& address() const { return socket_.address(); }

  // Until the next Cut, requests still reach the servers, but no reply comes back.
  void LoseReplies() { loses_replies_ = true; }
  // Breaks all open connections.
  void Cut();

 private:
  void Accept();
  // Negative if no server accepts.
  int ConnectToNext();
  void Relay(int caller, int server);

  const std::vector<int> ports_;
  size_t turn_ = 0;
  LoopbackSocket socket_;
  std::atomic<bool> loses_replies_ = false;
  std::atomic<int> cuts_ = 0;
  std::jthread acceptor_;
};

}  // namespace tabgen
