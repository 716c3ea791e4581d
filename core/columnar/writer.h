// Writes rows as Arrow arrays.
#pragma once

#include <string>

#include "absl/status/statusor.h"

#include "core/text_cells.h"

namespace tabgen {

// A whole IPC stream of one batch, with the schema that core/columnar/schema.h gives.
absl::StatusOr<std::string> EncodeArrowStream(const TextRows& rows);

}  // namespace tabgen
