#include "core/channel_options.h"

#include <arpa/inet.h>

#include <cerrno>
#include <fstream>

#include "absl/strings/str_cat.h"

namespace tabgen {

bool IsLoopbackHost(std::string_view host) {
  in_addr address = {};
  return host == "localhost" || host == "[::1]" ||
         (inet_pton(AF_INET, std::string(host).c_str(), &address) == 1 &&
          ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET);
}

absl::StatusOr<std::string> ReadTokenFile(const std::filesystem::path& path) {
  std::ifstream file(path);
  if (!file) {
    return absl::ErrnoToStatus(errno, absl::StrCat("cannot read the token in ", path.string()));
  }
  std::string token;
  if (std::string more; !(file >> token) || file >> more) {
    return absl::InvalidArgumentError(
        absl::StrCat(path.string(), " must hold one token, and nothing else"));
  }
  return token;
}

}  // namespace tabgen
