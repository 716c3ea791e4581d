// The largest table that is read, and what a message says about one that is larger.
#pragma once

#include <cstdint>
#include <string>

#include "absl/strings/str_cat.h"

namespace tabgen {

// They keep one file from taking all of a worker's memory.
struct ReadLimits {
  // Each of these goes on a sentence whose subject is a file, a line or a column.
  std::string PastBytes() const {
    return absl::StrCat("unpacks to more than the limit of ", bytes,
                        " bytes; use a sample of its rows");
  }
  std::string PastRows() const {
    return absl::StrCat("is past the limit of ", rows, " rows; use a sample of the rows");
  }
  std::string PastColumns() const {
    return absl::StrCat("is past the limit of ", columns,
                        " columns; remove those that are not needed");
  }
  std::string PastCells() const {
    return absl::StrCat("is past the limit of ", cells,
                        " cells; use a sample of the rows, or fewer columns");
  }
  std::string PastCellBytes() const {
    return absl::StrCat("has a cell longer than the limit of ", cell_bytes,
                        " bytes; shorten it, or remove the column");
  }
  std::string PastDepth() const {
    return absl::StrCat("is nested deeper than the limit of ", depth,
                        " levels; flatten it, or store the deep part as a string");
  }

  // Size of the text or of the values, after decompression.
  int64_t bytes = int64_t{2} << 30;
  // Also of all items of one array column.
  int64_t rows = 50'000'000;
  // These two count the columns of arrays' items too.
  int64_t columns = 2'000;
  int64_t cells = 500'000'000;
  int64_t cell_bytes = 1 << 20;
  // Objects and arrays inside one another, with the record.
  int depth = 32;
};

}  // namespace tabgen
