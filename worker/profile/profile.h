// Everything that is learned about a table before training.
#pragma once

#include <functional>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

#include "core/table.h"
#include "tabgen/v1/profile.pb.h"
#include "tabgen/v1/spec.pb.h"
#include "worker/profile/work_meter.h"

namespace tabgen {

// How hard to look for functional dependencies.
enum class ProfileEffort {
  // For a reader, who wants them all.
  kThorough,
  // For training, which needs the well-supported ones and should start soon.
  kQuick,
};

// Adds the dependencies and the order to a profile that has the table's layout and declared rules.
// PAFT's order needs all dependencies, and so is always thorough.
absl::Status AddDependencies(const Table& table, v1::ColumnOrder order, ProfileEffort effort,
                             WorkMeter& meter, v1::Profile& profile);

// Adds the declared rules, the dependencies, the order and the facts to a profile that has only the
// table's layout.
absl::Status FindRules(const Table& table, const v1::TableSpec& spec, ProfileEffort effort,
                       WorkMeter& meter, v1::Profile& profile);

// Infers types, discovers and weighs dependencies, and orders the columns. The result depends on
// the arguments alone, so a resumed job sees the same profile. `tick` is called often, from the
// calling thread, and an error from it ends the work.
absl::StatusOr<v1::Profile> ProfileTable(const Table& table, const v1::TableSpec& spec,
                                         ProfileEffort effort,
                                         const std::function<absl::Status()>& tick);

}  // namespace tabgen
