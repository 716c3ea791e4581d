#include "worker/profile/column_types.h"

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

#include "core/cell_format.h"
#include "core/quoted.h"
#include "core/status_macros.h"
#include "worker/profile/number_survey.h"

namespace tabgen {
namespace {

// These stand for a missing value among numbers or booleans. Among labels they may be labels.
constexpr auto kMissingSpellings = std::to_array<std::string_view>(
    {"", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "none", "nil", "missing", "\\n", "?",
     ".", "-", "--", "\u2013", "\u2014"});

constexpr auto kBooleanPairs = std::to_array<std::array<std::string_view, 2>>(
    {{"true", "false"}, {"yes", "no"}, {"t", "f"}, {"y", "n"}});

bool IsOneOf(std::string_view cell, std::span<const std::string_view> words) {
  return std::ranges::any_of(words, [&](auto word) { return absl::EqualsIgnoreCase(cell, word); });
}

// What a column's own cells say about it.
struct Findings {
  std::vector<CountedCell> present;
  std::vector<CountedCell> missing;
  // The readings with a decimal point and with a decimal comma. Both are set only where they fit
  // equally well and give different numbers.
  std::optional<NumberSurvey> point;
  std::optional<NumberSurvey> comma;
};

Findings Examine(const TextColumn& column, v1::ColumnType type, std::string_view decimal_mark,
                 WorkMeter& meter) {
  std::vector<int64_t> counts(column.values.size());
  for (const int32_t code : column.codes) ++counts[code];
  meter.Spend(std::ssize(column.codes));
  Findings findings;
  for (size_t i = 0; i < counts.size(); ++i) {
    const bool missing = IsOneOf(absl::StripAsciiWhitespace(column.values[i]), kMissingSpellings);
    (missing ? findings.missing : findings.present).push_back({column.values[i], counts[i]});
  }
  if (type == v1::COLUMN_TYPE_CATEGORY || type == v1::COLUMN_TYPE_BOOLEAN) return findings;

  auto& point = findings.point;
  auto& comma = findings.comma;
  if (decimal_mark != ",") point = SurveyNumbers(findings.present, false, meter);
  if (decimal_mark != ".") comma = SurveyNumbers(findings.present, true, meter);
  if (point && comma) {
    if (comma->stray_rows < point->stray_rows) {
      point.reset();
    } else if (comma->stray_rows > point->stray_rows || !comma->punctuated) {
      comma.reset();
    }
  }
  if (type == v1::COLUMN_TYPE_UNSPECIFIED &&
      (point ? point->has_codes : comma && comma->has_codes)) {
    point.reset();
    comma.reset();
  }
  return findings;
}

// Leaves each column one reading. A column that fits both follows the columns that fit only one.
absl::Status SettleDecimalMark(const Table& table, std::span<Findings> columns) {
  bool any_point = false;
  bool any_comma = false;
  for (const Findings& column : columns) {
    any_point |= column.point && !column.comma && column.point->has_mark;
    any_comma |= column.comma && !column.point && column.comma->has_mark;
  }
  const std::string_view separator = table.dialect.separator();
  for (size_t i = 0; i < columns.size(); ++i) {
    Findings& column = columns[i];
    if (!column.point || !column.comma) continue;
    // Files with decimal commas avoid the comma as their separator, and mostly take the semicolon.
    const bool point_by_custom = separator == "," || (separator != ";" && column.point->has_mark);
    if (any_point == any_comma && !point_by_custom) {
      return absl::InvalidArgumentError(
          absl::StrCat("column ", Quoted(table.columns[i].name), " has numbers like ",
                       Quoted(*column.comma->punctuated),
                       ", which may have three decimals or a thousands separator; say which with "
                       "--decimal-mark . or --decimal-mark ,"));
    }
    (any_comma && !any_point ? column.point : column.comma).reset();
  }
  return absl::OkStatus();
}

// A lone `F` or `N` is more likely an abbreviation.
bool LooksBoolean(std::span<const CountedCell> cells) {
  if (cells.empty() || (cells.size() == 1 && cells.front().text.size() == 1)) return false;
  return std::ranges::any_of(kBooleanPairs, [&](const auto& pair) {
    return std::ranges::all_of(cells, [&](const auto& cell) { return IsOneOf(cell.text, pair); });
  });
}

v1::ColumnType InferType(const Findings& findings, const std::optional<NumberSurvey>& numbers) {
  if (!numbers) {
    return LooksBoolean(findings.present) ? v1::COLUMN_TYPE_BOOLEAN : v1::COLUMN_TYPE_CATEGORY;
  }
  return numbers->has_mark || numbers->non_integer ? v1::COLUMN_TYPE_DECIMAL
                                                   : v1::COLUMN_TYPE_INTEGER;
}

// A cell that keeps the column from having its type, if there is one.
std::optional<std::string_view> FindMisfit(const v1::Column& column, const Findings& findings,
                                           const std::optional<NumberSurvey>& numbers) {
  if (column.type() == v1::COLUMN_TYPE_CATEGORY) return std::nullopt;
  if (numbers)
    return column.type() == v1::COLUMN_TYPE_INTEGER ? numbers->non_integer : std::nullopt;
  for (const CountedCell& cell : findings.present) {
    const bool fits = IsNumeric(column) ? ParseNumber(cell.text, column).has_value()
                                        : ParseBoolean(cell.text).has_value();
    if (!fits) return cell.text;
  }
  return std::nullopt;
}

absl::StatusOr<v1::Column> Describe(const TextColumn& cells, v1::ColumnType type,
                                    const Findings& findings, bool decimal_comma) {
  const std::optional<NumberSurvey>& numbers = findings.point ? findings.point : findings.comma;
  v1::Column column;
  column.set_name(cells.name);
  column.set_distinct_count(std::ssize(cells.values));
  column.set_type(type == v1::COLUMN_TYPE_UNSPECIFIED ? InferType(findings, numbers) : type);
  if (IsNumeric(column)) column.mutable_number_format()->set_decimal_comma(decimal_comma);
  if (numbers) *column.mutable_number_format() = numbers->format;
  if (const std::optional<std::string_view> misfit = FindMisfit(column, findings, numbers)) {
    return absl::InvalidArgumentError(absl::StrCat(
        "column ", Quoted(cells.name), " cannot have the type ", v1::ColumnType_Name(type),
        ", since it holds ", Quoted(*misfit), "; give it another type, or correct such cells"));
  }
  for (const CountedCell& cell : findings.missing) {
    if (column.type() == v1::COLUMN_TYPE_CATEGORY && !cell.text.empty()) continue;
    column.add_missing_spellings(cell.text);
    column.set_missing_count(column.missing_count() + cell.rows);
  }
  return column;
}

// The type that the spec gives each column, if any.
absl::StatusOr<std::vector<v1::ColumnType>> RequestedTypes(const Table& table,
                                                           const v1::TableSpec& spec) {
  std::vector<v1::ColumnType> types(table.columns.size(), v1::COLUMN_TYPE_UNSPECIFIED);
  for (const v1::ColumnSpec& request : spec.columns()) {
    const auto error = [&](std::string_view problem) {
      return absl::InvalidArgumentError(
          absl::StrCat("the spec names the column ", Quoted(request.name()), problem));
    };
    const auto found = std::ranges::find(table.columns, request.name(), &TextColumn::name);
    if (found == table.columns.end()) {
      return error(", which the table does not have; spell it as the header does");
    }
    if (!v1::ColumnType_IsValid(request.type())) {
      return error(" with an unknown type; use category, integer, decimal or boolean");
    }
    v1::ColumnType& type = types[found - table.columns.begin()];
    if (type != v1::COLUMN_TYPE_UNSPECIFIED) return error(" twice; keep one of the entries");
    type = request.type();
  }
  return types;
}

}  // namespace

bool SpellsMissing(std::string_view cell) { return IsOneOf(cell, kMissingSpellings); }

absl::StatusOr<v1::TableLayout> InferLayout(const Table& table, const v1::TableSpec& spec,
                                            WorkMeter& meter) {
  ASSIGN_OR_RETURN(const std::vector<v1::ColumnType> types, RequestedTypes(table, spec));
  const std::string_view decimal_mark = table.dialect.decimal_mark();
  std::vector<Findings> findings;
  for (size_t i = 0; i < types.size(); ++i) {
    findings.push_back(Examine(table.columns[i], types[i], decimal_mark, meter));
    RETURN_IF_ERROR(meter.status());
  }
  RETURN_IF_ERROR(SettleDecimalMark(table, findings));

  v1::TableLayout layout;
  *layout.mutable_dialect() = table.dialect;
  for (size_t i = 0; i < types.size(); ++i) {
    ASSIGN_OR_RETURN(*layout.add_columns(),
                     Describe(table.columns[i], types[i], findings[i], decimal_mark == ","));
  }
  return layout;
}

}  // namespace tabgen
