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
  bool IsLoopback() const;
  // Where a process on this machine reaches a server that listens here.
  Address ForLocalCallers() const;

  std::string host;
  // Zero asks for any free port.
  int port = 0;
};

}  // namespace tabgen
