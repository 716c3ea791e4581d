#include "worker/profile/declared/values.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

#include "core/cell_format.h"
#include "core/quoted.h"
#include "core/reserved_cells.h"

namespace tabgen {

std::optional<double> ParseDeclaredNumber(std::string_view text, const v1::Column& column) {
  if (!IsNumeric(column)) return std::nullopt;
  if (const std::optional<double> number = ParseNumber(text, column)) return number;
  double plain = 0;
  if (column.has_time_format() || !absl::SimpleAtod(text, &plain) || !std::isfinite(plain)) {
    return std::nullopt;
  }
  return plain - static_cast<double>(column.number_format().long_integers().origin());
}

std::string ValueKey(std::string_view text, const v1::Column& column) {
  const auto& spellings = column.missing_spellings();
  if (text.empty() || IsMissing(text, column)) {
    const bool is_own = spellings.empty() || std::ranges::count(spellings, text) > 0;
    return std::string(is_own ? text : spellings[0]);
  }
  if (const std::optional<double> number = ParseDeclaredNumber(text, column)) {
    // Adding zero makes -0 and 0 alike.
    return absl::StrCat(kReservedMark, std::bit_cast<uint64_t>(*number + 0.0));
  }
  const std::optional<bool> truth =
      column.type() == v1::COLUMN_TYPE_BOOLEAN ? ParseBoolean(text) : std::nullopt;
  return truth ? absl::StrCat(kReservedMark, static_cast<int>(*truth)) : std::string(text);
}

absl::StatusOr<double> ParseBound(std::string_view text, const v1::Column& column) {
  if (const std::optional<double> number = ParseDeclaredNumber(text, column)) return *number;
  return absl::InvalidArgumentError(
      absl::StrCat("column ", Quoted(column.name()), " cannot be compared with ", Quoted(text),
                   "; write the bound as the column writes its cells"));
}

}  // namespace tabgen
