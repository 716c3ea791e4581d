// The lines are a column's cells. Whichever of them are read as dates can be written and read
// again.
#include <optional>
#include <string>

#include "absl/strings/str_split.h"
#include "fuzz/fuzz.h"

#include "core/cell_format.h"
#include "core/column_builder.h"
#include "core/text_input.h"
#include "worker/profile/column_types.h"

namespace tabgen {

void Fuzz(std::string_view input) {
  if (!IsText(input)) return;
  ColumnBuilder cells;
  for (const std::string_view cell : absl::StrSplit(input, '\n')) cells.Add(cell);
  Table table = {.columns = {cells.Finish()}};
  table.columns[0].name = "when";
  table.dialect.set_separator(",");
  WorkMeter meter([] { return absl::OkStatus(); });
  const absl::StatusOr<v1::TableLayout> layout = InferLayout(table, {}, meter);
  if (!layout.ok() || layout->columns(0).type() != v1::COLUMN_TYPE_DATETIME) return;

  const v1::Column& column = layout->columns(0);
  for (const std::string& cell : table.columns[0].values) {
    const std::optional<double> number = ParseNumber(cell, column);
    if (!number) continue;
    std::string written;
    AppendNumber(*number, column, written);
    Require(ParseNumber(written, column).has_value(), "a date that was written can be read");
  }
}

}  // namespace tabgen
