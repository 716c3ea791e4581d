#include "core/cell_format.h"

#include <algorithm>

#include "absl/strings/numbers.h"

#include "core/number_spelling.h"
#include "core/number_writer.h"
#include "core/table.h"
#include "core/time_format.h"
#include "core/time_writer.h"

namespace tabgen {
namespace {

std::optional<NumberSpelling> ScanCell(std::string_view cell, const v1::Column& column) {
  return IsMissing(cell, column) ? std::nullopt : ScanNumber(cell, column.number_format());
}

}  // namespace

bool IsMissing(std::string_view cell, const v1::Column& column) {
  return cell == kNullCell || cell == kAbsentCell || cell == kUnreachedCell ||
         std::ranges::find(column.missing_spellings(), cell) != column.missing_spellings().end();
}

bool IsNumeric(const v1::Column& column) {
  return column.type() == v1::COLUMN_TYPE_INTEGER || column.type() == v1::COLUMN_TYPE_DECIMAL ||
         column.type() == v1::COLUMN_TYPE_DATETIME || column.type() == v1::COLUMN_TYPE_ARRAY;
}

std::optional<double> ParseNumber(std::string_view cell, const v1::Column& column) {
  if (column.has_time_format()) {
    const std::optional<int64_t> instant = ParseMicroseconds(cell, column);
    if (!instant) return std::nullopt;
    return static_cast<double>(NumberOfInstant(*instant, column.time_format()));
  }
  const std::optional<NumberSpelling> number = ScanCell(cell, column);
  if (!number) return std::nullopt;
  const int64_t origin = column.number_format().long_integers().origin();
  if (origin == 0 || !number->integer) return number->value - static_cast<double>(origin);
  return static_cast<double>(static_cast<__int128_t>(*number->integer) - origin);
}

std::optional<int64_t> ParseInteger(std::string_view cell, const v1::Column& column) {
  const std::optional<NumberSpelling> number = ScanCell(cell, column);
  return number ? number->integer : std::nullopt;
}

std::optional<int64_t> ParseMicroseconds(std::string_view cell, const v1::Column& column) {
  return IsMissing(cell, column) ? std::nullopt : ParseInstant(cell, column.time_format());
}

std::optional<bool> ParseBoolean(std::string_view cell) {
  bool value = false;
  return absl::SimpleAtob(cell, &value) ? std::optional(value) : std::nullopt;
}

void AppendNumber(double number, const v1::Column& column, std::string& out) {
  if (column.has_time_format()) {
    WriteInstant(InstantOfNumber(number, column.time_format()), column.time_format(), out);
  } else {
    WriteNumber(number, column.number_format(), out);
  }
}

}  // namespace tabgen
