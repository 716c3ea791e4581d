// tabgen-client's arguments.
#pragma once

#include "absl/status/statusor.h"

#include "client/cli/commands.h"
#include "client/cli/flags.h"

namespace tabgen {

struct Invocation {
  // Null after --help or --version, which have been answered.
  Command command = nullptr;
  Flags flags;
};

absl::StatusOr<Invocation> ParseCommandLine(int argc, const char* const* argv);

}  // namespace tabgen
