// Reads an uploaded file into a Table.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

#include "core/read_limits.h"
#include "core/table.h"
#include "tabgen/v1/table.pb.h"

namespace tabgen {

// Reads a whole file. `file_name` picks the format and appears in errors. Input that cannot be
// read, or that has no rows, is INVALID_ARGUMENT with the line or the column, and the remedy.
absl::StatusOr<Table> ReadTable(std::string contents, std::string_view file_name,
                                const v1::ReadOptions& options, const ReadLimits& limits = {});

// The same for more rows of a table that is known already. How nested records flatten depends on
// what they hold, so this gives them at least the layout's columns, even if they lack a key.
absl::StatusOr<Table> ReadTableLike(const v1::TableLayout& layout, std::string contents,
                                    std::string_view file_name, const v1::ReadOptions& options,
                                    const ReadLimits& limits = {});

}  // namespace tabgen
