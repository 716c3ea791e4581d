#include "client/cli/layout_display.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

#include "client/cli/display.h"
#include "core/quoted.h"

namespace tabgen {
namespace {

void AddColumns(const v1::TableLayout& layout, const std::string& array,
                std::vector<NamedColumn>& all) {
  for (const v1::Column& column : layout.columns()) {
    const char* dot = array.empty() || column.name().empty() ? "" : ".";
    const std::string name = absl::StrCat(array, dot, column.name());
    all.push_back({name, &column});
    if (column.type() == v1::COLUMN_TYPE_ARRAY) AddColumns(column.items(), name + "[]", all);
  }
}

// A made-up number in `format`, since a real one might give a row away.
std::string NumberExample(const v1::NumberFormat& format) {
  constexpr std::string_view kFraction = "567890123456789";
  std::string digits = absl::StrCat("1", format.thousands_separator(), "234");
  if (format.padded_digits() > 1) digits = std::string(format.padded_digits() - 1, '0') + "1";
  if (const int decimals = std::max(format.min_decimals(), format.max_decimals()); decimals > 0) {
    absl::StrAppend(&digits, format.decimal_comma() ? "," : ".", kFraction.substr(0, decimals));
  }
  return absl::StrCat(format.unit().prefix(), digits, format.unit().suffix());
}

std::string TagsExample(const v1::TagFormat& format) {
  return absl::StrCat(format.opening(), format.quote(), "a", format.quote(), format.separator(),
                      format.quote(), "b", format.quote(), format.closing());
}

}  // namespace

std::vector<NamedColumn> AllColumns(const v1::TableLayout& layout) {
  std::vector<NamedColumn> all;
  AddColumns(layout, "", all);
  return all;
}

std::string CellFormat(const v1::Column& column) {
  switch (column.type()) {
    case v1::COLUMN_TYPE_INTEGER:
    case v1::COLUMN_TYPE_DECIMAL:
      return NumberExample(column.number_format());
    case v1::COLUMN_TYPE_DATETIME:
      return column.time_format().patterns().empty() ? "" : column.time_format().patterns(0);
    case v1::COLUMN_TYPE_TAGS:
      return TagsExample(column.tag_format());
    default:
      return "";
  }
}

std::string DecimalMark(const v1::TableLayout& layout) {
  if (!layout.dialect().decimal_mark().empty()) return layout.dialect().decimal_mark();
  int points = 0;
  int commas = 0;
  for (const auto& [name, column] : AllColumns(layout)) {
    const v1::NumberFormat& format = column->number_format();
    if (format.min_decimals() + format.max_decimals() > 0) {
      ++(format.decimal_comma() ? commas : points);
    }
  }
  if (points + commas == 0) return "";
  return commas > points ? "," : ".";
}

std::string DescribeFile(const v1::TableLayout& layout) {
  switch (layout.storage().format()) {
    case v1::FILE_FORMAT_JSON_LINES:
      return "JSON Lines";
    case v1::FILE_FORMAT_JSON:
      return "a JSON array";
    case v1::FILE_FORMAT_PARQUET:
      return "Parquet";
    case v1::FILE_FORMAT_ARROW_IPC:
      return "Arrow IPC";
    default:
      const std::string mark = DecimalMark(layout);
      return absl::StrCat("delimited text, separator ", Quoted(layout.dialect().separator()),
                          mark.empty() ? "" : ", decimal mark " + Quoted(mark),
                          layout.dialect().header() ? "" : ", no header");
  }
}

std::string FormatColumns(const v1::TableLayout& layout) {
  DisplayRows rows = {{"COLUMN", "TYPE", "FORMAT", "DISTINCT", "MISSING", "PROTECTED"}};
  for (const auto& [name, column] : AllColumns(layout)) {
    rows.push_back({name, Word(column->type()), CellFormat(*column),
                    absl::StrCat(column->distinct_count()), absl::StrCat(column->missing_count()),
                    column->protected_share() > 0 ? FormatShare(column->protected_share()) : ""});
  }
  return FormatTable(rows);
}

}  // namespace tabgen
