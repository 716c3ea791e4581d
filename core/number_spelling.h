// The grammar of numbers in cells.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "tabgen/v1/table.pb.h"

namespace tabgen {

// What stands round a number's digits. Both are views of a cell.
struct AffixViews {
  auto operator<=>(const AffixViews&) const = default;
  bool empty() const { return prefix.empty() && suffix.empty(); }

  std::string_view prefix;
  std::string_view suffix;
};

// A number, and how its cell spelled it.
struct NumberSpelling {
  double value = 0;
  // The exact value, if it is whole and fits.
  std::optional<int64_t> integer;
  // All that stands round the digits, and the same without the sign and without spaces.
  AffixViews affixes;
  AffixViews unit;
  bool has_sign = false;
  // Digits before and after the decimal mark, as they stand.
  int whole_digits = 0;
  int fraction_digits = 0;
  // Digits after the decimal mark once any exponent is applied, up to the last that is not zero.
  int needed_decimals = 0;
  // Such as `E+03`. Empty if there is none.
  std::string_view exponent;
  bool has_mark = false;
  bool has_thousands_separator = false;
  // As in `02116`.
  bool has_leading_zero = false;
};

// Reads a sign, digits, a fraction and an exponent, with the format's decimal mark, and takes any
// text round them for a unit. Thousands separators are optional, but must stand between groups of
// three. Gives nothing for a number that a double cannot hold.
std::optional<NumberSpelling> ScanNumberWithAnyUnit(std::string_view cell,
                                                    const v1::NumberFormat& format);

// The same, but the cell has the format's unit or none.
std::optional<NumberSpelling> ScanNumber(std::string_view cell, const v1::NumberFormat& format);

// Ten to the power of `exponent`, which is from 0 to 18.
constexpr int64_t PowerOfTen(int exponent) {
  int64_t power = 1;
  while (exponent-- > 0) power *= 10;
  return power;
}

// A double holds any this many digits.
inline constexpr int kExactDigits = 15;

}  // namespace tabgen
