// Everything that is learned about a table before training.
#pragma once

#include <functional>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

#include "core/table.h"
#include "tabgen/v1/profile.pb.h"
#include "tabgen/v1/spec.pb.h"

namespace tabgen {

// How hard to look for functional dependencies.
enum class ProfileEffort {
  // For a reader, who wants them all.
  kThorough,
  // For training, which needs the well-supported ones and should start soon.
  kQuick,
};

// Infers types, discovers and weighs dependencies, and orders the columns. The result depends on
// the arguments alone, so a resumed job sees the same profile. `tick` is called often, from the
// calling thread, and an error from it ends the work.
absl::StatusOr<v1::Profile> ProfileTable(const Table& table, const v1::TableSpec& spec,
                                         ProfileEffort effort,
                                         const std::function<absl::Status()>& tick);

}  // namespace tabgen
