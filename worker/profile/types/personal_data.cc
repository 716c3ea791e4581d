// Identifiers, e-mail addresses, phone numbers, card numbers and names, and postcodes, which are
// categories although they may look like numbers.
#include <algorithm>
#include <string>

#include "absl/strings/numbers.h"

#include "worker/profile/privacy/recognize.h"
#include "worker/profile/types/readers.h"

namespace tabgen {
namespace {

bool IsPlainInteger(const CountedCell& cell) {
  int64_t integer = 0;
  return absl::SimpleAtoi(cell.text, &integer) && std::to_string(integer) == cell.text;
}

}  // namespace

Readings ReadPersonalData(const Inquiry& inquiry) {
  const std::vector<CountedCell>& cells = inquiry.cells.present;
  const std::optional<v1::ColumnType> type =
      inquiry.is_forced() ? inquiry.forced_type : RecognizeColumn(inquiry.column.name, cells);
  if (!type) return {};
  Readings readings = Readings::Only(*type);
  // Typed output then has such keys as integers.
  if (type == v1::COLUMN_TYPE_IDENTIFIER && std::ranges::all_of(cells, IsPlainInteger)) {
    readings.list.front().column.mutable_number_format();
  }
  return readings;
}

}  // namespace tabgen
