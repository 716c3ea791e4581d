// Infers what each column holds, from all of its cells.
#pragma once

#include "absl/status/statusor.h"

#include "core/table.h"
#include "tabgen/v1/spec.pb.h"
#include "tabgen/v1/table.pb.h"
#include "worker/profile/work_meter.h"

namespace tabgen {

// Gives each column its type, format and missing spellings. It does not look into arrays. It is
// INVALID_ARGUMENT if `spec` names a column that is not there or a type that its cells cannot have,
// or if nothing shows which character is the decimal mark or whether dates begin with the day.
absl::StatusOr<v1::TableLayout> InferLayout(const Table& table, const v1::TableSpec& spec,
                                            WorkMeter& meter);

}  // namespace tabgen
