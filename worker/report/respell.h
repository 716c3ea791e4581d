// Rewrites one column of another tool's table as the real column would have written it.
#pragma once

#include <string_view>

#include "absl/status/statusor.h"

#include "core/table.h"
#include "tabgen/v1/table.pb.h"

namespace tabgen::report {

// Whether a cell is missing, in the column's own spelling or in one that any column may use.
bool HoldsNothing(std::string_view cell, const v1::Column& column);

// A cell that means what a real cell means gets that cell's text, and any other number or date gets
// a text that `column` can read. `dialect` is that of `other`'s file. INVALID_ARGUMENT if most
// cells are not the numbers or dates that they should be.
absl::StatusOr<TextColumn> Respell(const TextColumn& other, const v1::CsvDialect& dialect,
                                   const TextColumn& real, const v1::Column& column);

}  // namespace tabgen::report
