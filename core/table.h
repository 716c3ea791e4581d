// A table as it was read: every cell is the text that stood in the file.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tabgen/v1/table.pb.h"

namespace tabgen {

// One column, dictionary-encoded, so that later stages do their work once for each distinct text.
struct TextColumn {
  std::string name;
  // The distinct cell texts. Each occurs in at least one row.
  std::vector<std::string> values;
  // For each row, an index into `values`.
  std::vector<int32_t> codes;
};

// Has at least one column, and all columns have the same number of rows.
struct Table {
  int64_t row_count() const { return std::ssize(columns.front().codes); }

  std::vector<TextColumn> columns;
  v1::CsvDialect dialect;
};

}  // namespace tabgen
