// Lists a table's dependencies in its profile, and orders its columns by them.
#pragma once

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

}  // namespace tabgen
