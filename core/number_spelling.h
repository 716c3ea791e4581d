// The grammar of numbers in cells.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "tabgen/v1/table.pb.h"

namespace tabgen {

// A number, and how its cell spelled it.
struct NumberSpelling {
  double value = 0;
  // The exact value, if it is whole and fits.
  std::optional<int64_t> integer;
  // Digits after the decimal mark once any exponent is applied: all, and up to the last that is
  // not zero.
  int written_decimals = 0;
  int needed_decimals = 0;
  bool has_mark = false;
  bool has_exponent = false;
  bool has_thousands_separator = false;
  // As in `02116`.
  bool has_leading_zero = false;
};

// Reads a sign, digits, a fraction and an exponent, with the format's decimal mark. Thousands
// separators are optional, but must stand between groups of three. Gives nothing for any other
// text, and for a number that a double cannot hold.
std::optional<NumberSpelling> ScanNumber(std::string_view cell, const v1::NumberFormat& format);

}  // namespace tabgen
