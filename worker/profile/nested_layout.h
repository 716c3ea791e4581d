// Layouts of tables that are only looked at, and so keep their cells. They include arrays' items.
#pragma once

#include <functional>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

#include "core/table.h"
#include "tabgen/v1/table.pb.h"
#include "worker/profile/profile.h"

namespace tabgen {

// Removes the columns that the spec drops, and changes no cell. The profile's rules may name rare
// values.
absl::StatusOr<v1::Profile> ProfileAsItIs(Table& table, const v1::TableSpec& spec,
                                          ProfileEffort effort,
                                          const std::function<absl::Status()>& tick);

// For a table that a model is to be applied to. The flat columns that `known` has are not inferred
// anew, since a few rows could not settle what the model's table did: they count as categories.
absl::StatusOr<v1::TableLayout> InferLayoutLike(const Table& table, const v1::TableLayout& known,
                                                const std::function<absl::Status()>& tick);

}  // namespace tabgen
