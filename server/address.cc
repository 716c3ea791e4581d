#include "server/address.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

namespace tabgen {

absl::StatusOr<Address> Address::Parse(std::string_view text) {
  const size_t colon = text.rfind(':');
  Address address = {.host = std::string(text.substr(0, colon))};
  if (colon == std::string_view::npos || address.host.empty() ||
      !absl::SimpleAtoi(text.substr(colon + 1), &address.port) || address.port < 0 ||
      address.port > 65535) {
    return absl::InvalidArgumentError(
        absl::StrCat("'", text, "' is not an address; write HOST:PORT, such as 127.0.0.1:50051"));
  }
  return address;
}

std::string Address::ToString() const { return absl::StrCat(host, ":", port); }

}  // namespace tabgen
