#include "tests/faults/balancer.h"

#include <netinet/tcp.h>
#include <poll.h>

#include <array>
#include <chrono>
#include <future>
#include <list>

namespace tabgen {
namespace {

constexpr int kPollMilliseconds = 20;

// Passes on what has arrived, unless it is to be lost. False once either end has closed.
bool Forward(int from, int to, bool lose) {
  std::array<char, 1 << 16> buffer;
  const ssize_t size = read(from, buffer.data(), buffer.size());
  return size > 0 && (lose || send(to, buffer.data(), size, MSG_NOSIGNAL) == size);
}

}  // namespace

Balancer::Balancer(std::vector<int> ports) : ports_(std::move(ports)) {
  listen(socket_.descriptor(), SOMAXCONN);
  acceptor_ = std::jthread([this] { Accept(); });
}

Balancer::~Balancer() { shutdown(socket_.descriptor(), SHUT_RDWR); }

void Balancer::Cut() {
  ++cuts_;
  loses_replies_ = false;
}

void Balancer::Accept() {
  std::list<std::future<void>> relays;
  for (int caller = 0;
       (caller = accept4(socket_.descriptor(), nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
    relays.remove_if([](const std::future<void>& relay) {
      return relay.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    });
    relays.push_back(
        std::async(std::launch::async, &Balancer::Relay, this, caller, ConnectToNext()));
  }
  Cut();
}

int Balancer::ConnectToNext() {
  for (size_t tried = 0; tried < ports_.size(); ++tried) {
    const sockaddr_in address = {.sin_family = AF_INET,
                                 .sin_port = htons(ports_[turn_++ % ports_.size()]),
                                 .sin_addr = {htonl(INADDR_LOOPBACK)}};
    const int server = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (connect(server, reinterpret_cast<const sockaddr*>(&address), sizeof(address)) == 0) {
      return server;
    }
    close(server);
  }
  return -1;
}

void Balancer::Relay(int caller, int server) {
  std::array ends = {pollfd{.fd = caller, .events = POLLIN},
                     pollfd{.fd = server, .events = POLLIN}};
  const int on = 1;
  for (const pollfd& end : ends) setsockopt(end.fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on));
  for (const int cuts = cuts_; server >= 0;) {
    poll(ends.data(), ends.size(), kPollMilliseconds);
    // Read first, so that a connection which has lost bytes never passes on later ones.
    const bool loses_replies = loses_replies_;
    if (cuts != cuts_) break;
    if (ends[0].revents != 0 && !Forward(caller, server, /*lose=*/false)) break;
    if (ends[1].revents != 0 && !Forward(server, caller, loses_replies)) break;
  }
  for (const pollfd& end : ends) close(end.fd);
}

}  // namespace tabgen
