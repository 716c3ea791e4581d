// Any text is refused, or gives a sound table that can be written.
#include <algorithm>
#include <string>

#include "fuzz/fuzz.h"

#include "core/table_reader.h"
#include "tests/core/round_trip.h"

namespace tabgen {

void Fuzz(std::string_view input) {
  v1::ReadOptions options;
  options.set_no_header(input.size() % 4 == 0);
  const absl::StatusOr<Table> table = ReadTable(std::string(input), "t.csv", options);
  if (!table.ok()) {
    Require(absl::IsInvalidArgument(table.status()), table.status().message());
    return;
  }
  Require(!table->columns.empty() && table->row_count() > 0, "a table has cells");
  for (const TextColumn& column : table->columns) {
    Require(std::ssize(column.codes) == table->row_count(), "columns have the same length");
    Require(std::ranges::max(column.codes) + 1 == std::ssize(column.values), "values are in use");
  }
  Require(WriteTable(*table, "t.csv", 100).ok(), "a table can be written");
}

}  // namespace tabgen
