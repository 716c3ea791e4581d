// HOST:PORT.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace tabgen {

struct Address {
  // An IPv6 host is written in brackets.
  static absl::StatusOr<Address> Parse(std::string_view text);

  std::string ToString() const;

  std::string host;
  // Zero asks for any free port.
  int port = 0;
};

}  // namespace tabgen
