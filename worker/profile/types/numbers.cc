// Integers and decimals, with or without a unit.
#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "absl/strings/match.h"

#include "core/number_spelling.h"
#include "worker/profile/types/number_style.h"
#include "worker/profile/types/readers.h"
#include "worker/profile/types/units.h"

namespace tabgen {
namespace {

constexpr int64_t kWorkPerNumber = 32;

// What a column's cells are like, when read with one pair of marks.
struct Survey {
  v1::NumberFormat format;
  // Rows that are not numbers.
  int64_t stray_rows = 0;
  // A number with a decimal mark or a thousands separator.
  std::optional<std::string_view> punctuated;
  // A number that is not a 64-bit integer.
  std::optional<std::string_view> non_integer;
  bool has_mark = false;
  // Whether they have leading zeros, or too many digits for a quantity.
  bool are_codes = false;
};

class Surveyor {
 public:
  explicit Surveyor(const Inquiry& inquiry) : inquiry_(inquiry), cells_(inquiry.cells) {}

  // Tries each thousands separator that goes with the decimal mark. Gives nothing unless all but a
  // few of the rows are numbers.
  std::optional<Survey> Best(bool decimal_comma) {
    const std::array<std::string_view, 8> separators = {
        "", decimal_comma ? "." : ",", " ", "\u00A0", "\u2009", "\u202F", "'", "\u2019"};
    std::optional<Survey> best;
    for (const std::string_view separator : separators) {
      v1::NumberFormat format;
      format.set_decimal_comma(decimal_comma);
      format.set_thousands_separator(separator);
      const auto has_it = [&](const auto& cell) { return absl::StrContains(cell.text, separator); };
      FindUnit(cells_.sample, format);
      if (!MayFit(format) || std::ranges::none_of(cells_.present, has_it)) continue;
      const int64_t allowed = best ? best->stray_rows - 1 : cells_.allowed_strays();
      if (auto survey = Try(format, allowed)) best = std::move(survey);
      if (best && best->stray_rows == 0) break;
    }
    return best;
  }

  // Numbers that the file itself calls so, among which any number may be `inf`.
  Survey Stored() { return *Try({}, cells_.present_rows); }

  // A cell that is no number, where no survey has succeeded.
  std::string_view misfit() const { return misfit_; }

 private:
  // Whether half of the sample are numbers.
  bool MayFit(const v1::NumberFormat& format) {
    size_t misses = 0;
    for (const std::string_view cell : cells_.sample) {
      if (ScanNumber(cell, format)) continue;
      if (misfit_.empty()) misfit_ = cell;
      if (2 * ++misses > cells_.sample.size()) return false;
    }
    return true;
  }

  std::optional<Survey> Try(const v1::NumberFormat& format, int64_t allowed_strays) {
    Survey survey;
    NumberStyle style(format);
    int64_t code_rows = 0;
    for (const CountedCell& cell : cells_.present) {
      inquiry_.meter.Spend(kWorkPerNumber);
      const std::optional<NumberSpelling> number = ScanNumber(cell.text, format);
      if (!number) {
        survey.stray_rows += cell.rows;
        if (survey.stray_rows <= allowed_strays) continue;
        misfit_ = cell.text;
        return std::nullopt;
      }
      style.Add(*number, cell.rows);
      if (number->has_mark || number->has_thousands_separator) survey.punctuated = cell.text;
      if (!number->integer) survey.non_integer = cell.text;
      survey.has_mark |= number->has_mark;
      const bool is_too_long = !number->integer && !number->has_mark && number->exponent.empty();
      if (number->has_leading_zero || is_too_long) code_rows += cell.rows;
    }
    // Among numbers of one width, even one leading zero is no slip.
    survey.are_codes = code_rows > (style.has_one_width() ? 0 : cells_.allowed_strays());
    survey.format = style.Format();
    return survey;
  }

  const Inquiry& inquiry_;
  const ColumnCells& cells_;
  std::string_view misfit_;
};

// The surveys that fit best. There are two only if they give different numbers.
std::vector<Survey> BestSurveys(const Inquiry& inquiry, Surveyor& surveyor) {
  const v1::StoredType stored = inquiry.column.storage.type();
  if (stored == v1::STORED_TYPE_NUMBER || inquiry.cells.present.empty()) return {surveyor.Stored()};
  const std::string_view mark =
      stored == v1::STORED_TYPE_MIXED ? "." : std::string_view(inquiry.dialect.decimal_mark());
  std::optional<Survey> point;
  std::optional<Survey> comma;
  if (mark != ",") point = surveyor.Best(/*decimal_comma=*/false);
  if (point && point->stray_rows == 0 && !point->punctuated) return {*point};
  if (mark != ".") comma = surveyor.Best(/*decimal_comma=*/true);

  if (!point) return comma ? std::vector{*comma} : std::vector<Survey>();
  if (comma && comma->stray_rows < point->stray_rows) return {*comma};
  if (comma && comma->stray_rows == point->stray_rows && comma->punctuated) return {*point, *comma};
  return {*point};
}

}  // namespace

Readings ReadNumbers(const Inquiry& inquiry) {
  if (inquiry.cells.present.empty() && !inquiry.is_forced()) return {};
  Surveyor surveyor(inquiry);
  const std::vector<Survey> surveys = BestSurveys(inquiry, surveyor);
  if (surveys.empty()) return {.example = surveyor.misfit()};
  const bool is_stored = inquiry.column.storage.type() == v1::STORED_TYPE_NUMBER;
  if (surveys.front().are_codes && !inquiry.is_forced() && !is_stored) return {};

  Readings readings;
  for (const Survey& survey : surveys) {
    if (inquiry.forced_type == v1::COLUMN_TYPE_INTEGER && survey.non_integer) {
      readings.example = *survey.non_integer;
      continue;
    }
    Reading& reading = readings.list.emplace_back();
    const bool is_decimal = survey.has_mark || survey.non_integer;
    const v1::ColumnType inferred = is_decimal ? v1::COLUMN_TYPE_DECIMAL : v1::COLUMN_TYPE_INTEGER;
    reading.column.set_type(inquiry.is_forced() ? inquiry.forced_type : inferred);
    *reading.column.mutable_number_format() = survey.format;
    if (reading.column.type() == v1::COLUMN_TYPE_DECIMAL) {
      reading.column.mutable_number_format()->clear_long_integers();
    }
    if (survey.has_mark && !is_stored) {
      reading.convention =
          survey.format.decimal_comma() ? Convention::kDecimalComma : Convention::kDecimalPoint;
    }
    if (readings.list.size() == 2) readings.example = *survey.punctuated;
  }
  return readings;
}

}  // namespace tabgen
