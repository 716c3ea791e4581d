// Counts, rewrites and picks the cells of a table as it was read.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"

#include "core/table.h"

namespace tabgen {

// How many rows have each of the column's values.
std::vector<int64_t> CountValues(const TextColumn& cells);

// Gives each value the text that `rewrite` returns for its code. Values that get the same text
// become one. `rewrite` sees the column as it was.
void RewriteValues(TextColumn& cells, absl::FunctionRef<std::string(int32_t code)> rewrite);

// For a column of arrays: the items of row i are from edge i up to edge i + 1.
std::vector<int64_t> ItemEdges(const TextColumn& arrays);

// Some rows as a table of their own, with the items of their arrays.
Table TakeRows(const Table& table, std::span<const int64_t> rows);

}  // namespace tabgen
