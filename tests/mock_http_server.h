// An HTTP server on loopback, just good enough for libcurl.
#pragma once

#include <sys/socket.h>
#include <unistd.h>

#include <functional>
#include <string>
#include <thread>
#include <utility>

#include "tests/loopback_socket.h"

namespace tabgen {

// Answers one request a connection, one connection at a time.
class MockHttpServer {
 public:
  // Takes a request's line and headers, and returns the raw response.
  using Handler = std::function<std::string(const std::string& request)>;

  explicit MockHttpServer(Handler handler) : handler_(std::move(handler)) {
    listen(socket_.descriptor(), SOMAXCONN);
    thread_ = std::jthread([this] { Serve(); });
  }
  ~MockHttpServer() { shutdown(socket_.descriptor(), SHUT_RDWR); }

  std::string url() const { return "http://" + socket_.address(); }

 private:
  void Serve() {
    for (int peer = 0; (peer = accept(socket_.descriptor(), nullptr, nullptr)) >= 0; close(peer)) {
      std::string request;
      for (char c = 0; !request.ends_with("\r\n\r\n") && read(peer, &c, 1) == 1;) request += c;
      if (request.empty()) continue;
      const std::string response = handler_(request);
      send(peer, response.data(), response.size(), MSG_NOSIGNAL);
    }
  }

  LoopbackSocket socket_;
  Handler handler_;
  std::jthread thread_;
};

}  // namespace tabgen
