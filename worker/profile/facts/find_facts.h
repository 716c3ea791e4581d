// Finds the rules, other than functional dependencies, that a table's rows keep.
#pragma once

#include "absl/status/status.h"

#include "core/table.h"
#include "tabgen/v1/profile.pb.h"
#include "tabgen/v1/spec.pb.h"
#include "worker/profile/work_meter.h"

namespace tabgen {

// Adds facts to a profile that has its layout, dependencies, order and declared facts. They are
// ones that can all be kept together, in that order, which changes to suit them unless the spec
// asks for another than the default. The facts and dependencies that the spec turns off are listed,
// but not enforced.
absl::Status AddFacts(const Table& table, const v1::TableSpec& spec, WorkMeter& meter,
                      v1::Profile& profile);

}  // namespace tabgen
