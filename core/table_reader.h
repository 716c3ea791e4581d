// Reads an uploaded file into a Table.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

#include "core/table.h"
#include "tabgen/v1/table.pb.h"

namespace tabgen {

// Reads a whole file. `file_name` picks the format and appears in errors. Input that cannot be
// read, or that has no rows, is INVALID_ARGUMENT with the line and the remedy.
absl::StatusOr<Table> ReadTable(std::string contents, std::string_view file_name,
                                const v1::ReadOptions& options);

}  // namespace tabgen
