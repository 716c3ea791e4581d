// Makes a table of nested records.
#pragma once

#include "absl/status/statusor.h"

#include "core/nested/place.h"
#include "core/read_limits.h"
#include "core/table.h"
#include "tabgen/v1/storage.pb.h"

namespace tabgen {

// Each place of scalars becomes a column, and so does each item of a short array of scalars that
// always has the same length. An object gets a column of its own if it is not always there. Any
// other array is a column of lengths, with a table of items. `records` holds only objects.
absl::StatusOr<Table> Flatten(Place records, const v1::TableStorage& storage,
                              const ReadLimits& limits);

}  // namespace tabgen
