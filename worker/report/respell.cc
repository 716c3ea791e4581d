#include "worker/report/respell.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

#include "core/cell_format.h"
#include "core/quoted.h"
#include "core/reserved_cells.h"
#include "core/status_macros.h"
#include "core/time_format.h"
#include "worker/profile/column_types.h"
#include "worker/profile/text_columns.h"

namespace tabgen::report {
namespace {

using Texts = absl::flat_hash_set<std::string_view>;

int64_t CountUnread(const TextColumn& cells, const v1::Column& format) {
  return std::ranges::count_if(cells.values, [&](const std::string& cell) {
    return !HoldsNothing(cell, format) && !ParseNumber(cell, format);
  });
}

// The format that reads most of `other`'s numbers: the real column's, or else its own.
v1::Column ChooseFormat(const TextColumn& other, const v1::CsvDialect& dialect,
                        const v1::Column& real) {
  const int64_t unread = CountUnread(other, real);
  if (unread == 0) return real;
  WorkMeter meter(absl::OkStatus);
  const auto layout = InferLayout({.columns = {other}, .dialect = dialect}, {}, meter);
  if (!layout.ok()) return real;
  const v1::Column& own = layout->columns(0);
  const bool is_alike = IsNumeric(own) && own.has_time_format() == real.has_time_format();
  return is_alike && CountUnread(other, own) < unread ? own : real;
}

// A number, a time in seconds, or a truth value, which is the same in any spelling. Tools that go
// through floating point write the code `02134` as `2134.0`, so labels are read as numbers too.
std::optional<double> Meaning(std::string_view cell, const v1::Column& format) {
  if (IsNumeric(format)) {
    const std::optional<double> number = ParseNumber(cell, format);
    return number && format.has_time_format() ? ToSeconds(*number, format.time_format()) : number;
  }
  if (format.type() == v1::COLUMN_TYPE_BOOLEAN) {
    if (const std::optional<bool> truth = ParseBoolean(cell)) return *truth;
  }
  double number = 0;
  const bool is_exact = absl::SimpleAtod(cell, &number) && std::abs(number) < 0x1p53;
  return is_exact ? std::optional(number) : std::nullopt;
}

// The real column's texts, by what they mean.
class RealSpelling {
 public:
  RealSpelling(const TextColumn& cells, const v1::Column* column) : column_(column) {
    for (const std::string& cell : cells.values) {
      by_trimmed_.emplace(absl::StripAsciiWhitespace(cell), cell);
      if (const auto meaning = Meaning(cell, *column)) by_meaning_.emplace(*meaning, cell);
      if (HoldsNothing(cell, *column) && cell != kUnreachedCell) missing_ = cell;
    }
  }

  std::string Spell(std::string_view cell, const v1::Column& format) const {
    const std::string_view trimmed = absl::StripAsciiWhitespace(cell);
    if (HoldsNothing(trimmed, format)) return std::string(missing_);
    if (const std::optional<double> meaning = Meaning(trimmed, format)) {
      if (by_meaning_.contains(*meaning)) return std::string(by_meaning_.at(*meaning));
      if (meaning != Meaning(trimmed, *column_)) return Write(*meaning);
    }
    return std::string(by_trimmed_.contains(trimmed) ? by_trimmed_.at(trimmed) : trimmed);
  }

 private:
  std::string Write(double meaning) const {
    std::string text;
    const bool is_time = column_->has_time_format();
    AppendNumber(is_time ? FromSeconds(meaning, column_->time_format()) : meaning, *column_, text);
    return text;
  }

  const v1::Column* column_;
  absl::flat_hash_map<std::string_view, std::string_view> by_trimmed_;
  absl::flat_hash_map<double, std::string_view> by_meaning_;
  std::string_view missing_;
};

// Stray text that the real column has too is no fault.
absl::Status CheckReadable(const TextColumn& cells, const Texts& real, const v1::Column& column) {
  std::vector<bool> is_stray;
  is_stray.reserve(cells.values.size());
  for (const std::string& cell : cells.values) {
    is_stray.push_back(!real.contains(cell) && !HoldsNothing(cell, column) &&
                       !ParseNumber(cell, column));
  }
  const auto strays = std::ranges::count_if(cells.codes, [&](int code) { return is_stray[code]; });
  if (2 * strays <= std::ssize(cells.codes)) return absl::OkStatus();
  const std::string& example = cells.values[std::ranges::find(is_stray, true) - is_stray.begin()];
  return absl::InvalidArgumentError(
      absl::StrCat("has cells like ", Quoted(example), " in the column ", Quoted(column.name()),
                   ", where the real rows have ", column.has_time_format() ? "dates" : "numbers",
                   "; check that it is the right file, or give the column the type category"));
}

}  // namespace

bool HoldsNothing(std::string_view cell, const v1::Column& column) {
  return cell.empty() || IsReservedCell(cell) || IsMissing(cell, column);
}

absl::StatusOr<TextColumn> Respell(const TextColumn& other, const v1::CsvDialect& dialect,
                                   const TextColumn& real, const v1::Column& column) {
  const v1::Column format = IsNumeric(column) ? ChooseFormat(other, dialect, column) : column;
  const Texts real_texts(real.values.begin(), real.values.end());
  const RealSpelling spelling(real, &column);
  TextColumn cells = {
      .name = real.name, .values = other.values, .codes = other.codes, .storage = real.storage};
  RewriteValues(cells, [&](int32_t code) {
    const std::string& cell = other.values[code];
    // A file whose arrays are all empty has them as cells, since it shows no items.
    if (column.type() == v1::COLUMN_TYPE_ARRAY && cell == "[]") return std::string("0");
    // `01/02` may stand in both tables and mean different days.
    const bool is_real = real_texts.contains(cell) &&
                         (!IsNumeric(column) || Meaning(cell, format) == Meaning(cell, column));
    return is_real ? cell : spelling.Spell(cell, format);
  });
  if (IsNumeric(column)) RETURN_IF_ERROR(CheckReadable(cells, real_texts, column));
  return cells;
}

}  // namespace tabgen::report
