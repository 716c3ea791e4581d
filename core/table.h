// A table as it was read: every cell is the text that stood in the file.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tabgen/v1/table.pb.h"

namespace tabgen {

// Cells of a file with types or nesting of its own that hold no value. They begin with the
// noncharacter U+FDD0, which is reserved for such use.
inline constexpr std::string_view kNullCell = "\uFDD0null";
// The key is not in its object.
inline constexpr std::string_view kAbsentCell = "\uFDD0absent";
// The column's `storage.parent` is not an object in this row.
inline constexpr std::string_view kUnreachedCell = "\uFDD0unreached";
// The cell of an object column where the object is there.
inline constexpr std::string_view kObjectCell = "{}";

struct Table;

// One column, dictionary-encoded, so that later stages do their work once for each distinct text.
struct TextColumn {
  std::string name;
  // The distinct cell texts. Each occurs in at least one row.
  std::vector<std::string> values;
  // For each row, an index into `values`.
  std::vector<int32_t> codes;
  // The type that the file gives it, if any.
  v1::ColumnType declared_type = v1::COLUMN_TYPE_UNSPECIFIED;
  v1::ColumnStorage storage;
  // Set if the cells are lists. A cell's text is then its list's length, and this table has a row
  // for each item of each list, in order.
  std::shared_ptr<Table> items;
};

// Has at least one column, and all columns have the same number of rows.
struct Table {
  int64_t row_count() const { return std::ssize(columns.front().codes); }

  std::vector<TextColumn> columns;
  v1::CsvDialect dialect;
  v1::TableStorage storage;
  // For a table of items: the row of the outermost table that each belongs to. Otherwise empty.
  std::vector<int32_t> owners;
};

}  // namespace tabgen
