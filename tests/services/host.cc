#include "tests/services/host.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <atomic>
#include <random>

#include "absl/strings/str_cat.h"

namespace tabgen {

std::string ToolPath(std::string_view name) { return absl::StrCat(TABGEN_TOOLS, "/", name); }

std::string BuiltPath(std::string_view name) { return absl::StrCat(TABGEN_BUILD, "/", name); }

int UnusedPort() {
  // Linux's own choices start at 32768. Tests that run side by side start far apart.
  static std::atomic<int> next = 10'000 + static_cast<int>(std::random_device()() % 20'000);
  while (true) {
    const int port = next++;
    const sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    const int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const bool is_free =
        bind(probe, reinterpret_cast<const sockaddr*>(&address), sizeof(address)) == 0;
    close(probe);
    if (is_free) return port;
  }
}

}  // namespace tabgen
