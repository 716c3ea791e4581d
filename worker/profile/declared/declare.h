// Takes the dependencies and constraints that a spec declares into a profile.
#pragma once

#include "absl/status/status.h"

#include "core/table.h"
#include "tabgen/v1/profile.pb.h"
#include "tabgen/v1/spec.pb.h"

namespace tabgen {

// Lists them, each with the number of rows that break it, in a profile that has the table's layout
// and no rules yet. INVALID_ARGUMENT, with the rule's place in the spec, if one does not fit the
// table's columns.
absl::Status DeclareRules(const Table& table, const v1::TableSpec& spec, v1::Profile& profile);

}  // namespace tabgen
