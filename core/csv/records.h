// Splits delimited text into records and cells, with Arrow's parser.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

#include "core/read_limits.h"
#include "core/table.h"

namespace tabgen {

// One row of the file, which may span lines. Unquoted cells have lost the spaces round them.
struct Record {
  // Where the record lies in the text, with its line end.
  size_t begin = 0;
  size_t end = 0;
  std::vector<std::string> cells;
};

// The error for the row at `offset`, which is too long to parse.
absl::Status RowTooLongError(std::string_view text, size_t offset);

// Up to `count` records of any width from `offset` on, blank ones included. Stops before a row that
// is too long or does not end.
std::vector<Record> PeekRecords(std::string_view text, size_t offset, char separator, int count);

// Reads all records from `offset` on into `width` unnamed columns. Blank rows are left out, except
// that in a single column they are empty cells.
absl::StatusOr<std::vector<TextColumn>> ReadColumns(std::string_view text, size_t offset,
                                                    char separator, int width,
                                                    const ReadLimits& limits);

}  // namespace tabgen
