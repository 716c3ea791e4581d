#include "core/cell_format.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "absl/strings/numbers.h"

#include "core/number_spelling.h"

namespace tabgen {
namespace {

// A double holds any 15 digits, so below this a scaled number rounds to the right integer.
constexpr int kExactDigits = 15;
constexpr auto kPowersOfTen = [] {
  std::array<double, kExactDigits + 1> powers = {1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = 10 * powers[i - 1];
  return powers;
}();

// Room for any double in fixed notation, which takes at most 327 characters.
using DigitBuffer = std::array<char, 384>;

// A magnitude's digits on each side of the decimal mark.
struct Digits {
  std::string_view whole;
  std::string_view fraction;
};

Digits SplitAtPoint(const char* begin, const char* end) {
  const char* point = std::find(begin, end, '.');
  return {{begin, point}, {std::min(point + 1, end), end}};
}

Digits RoundToDigits(double magnitude, int decimals, DigitBuffer& buffer) {
  char* const begin = buffer.data();
  char* const limit = begin + buffer.size();
  if (decimals <= kExactDigits && magnitude * kPowersOfTen[decimals] < kPowersOfTen.back()) {
    // The zeros in front serve a number that has fewer digits than decimals.
    char* const first = std::fill_n(begin, kExactDigits + 1, '0');
    char* const end =
        std::to_chars(first, limit, std::llrint(magnitude * kPowersOfTen[decimals])).ptr;
    char* const mark = end - decimals;
    return {{std::min(first, mark - 1), mark}, {mark, end}};
  }
  // The shortest spelling comes first, since further digits would only be the double's noise.
  constexpr auto kFixed = std::chars_format::fixed;
  const Digits shortest = SplitAtPoint(begin, std::to_chars(begin, limit, magnitude, kFixed).ptr);
  if (std::ssize(shortest.fraction) <= decimals) return shortest;
  return SplitAtPoint(begin, std::to_chars(begin, limit, magnitude, kFixed, decimals).ptr);
}

void AppendGrouped(std::string_view digits, std::string_view separator, std::string& out) {
  const size_t lead = separator.empty() ? digits.size() : (digits.size() - 1) % 3 + 1;
  out.append(digits.substr(0, lead));
  for (size_t i = lead; i < digits.size(); i += 3) out.append(separator).append(digits, i, 3);
}

std::optional<NumberSpelling> ScanCell(std::string_view cell, const v1::Column& column) {
  return IsMissing(cell, column) ? std::nullopt : ScanNumber(cell, column.number_format());
}

}  // namespace

bool IsMissing(std::string_view cell, const v1::Column& column) {
  return std::ranges::find(column.missing_spellings(), cell) != column.missing_spellings().end();
}

bool IsNumeric(const v1::Column& column) {
  return column.type() == v1::COLUMN_TYPE_INTEGER || column.type() == v1::COLUMN_TYPE_DECIMAL;
}

std::optional<std::string_view> ParseLabel(std::string_view cell, const v1::Column& column) {
  return IsMissing(cell, column) ? std::nullopt : std::optional(cell);
}

std::optional<double> ParseNumber(std::string_view cell, const v1::Column& column) {
  const std::optional<NumberSpelling> number = ScanCell(cell, column);
  return number ? std::optional(number->value) : std::nullopt;
}

std::optional<int64_t> ParseInteger(std::string_view cell, const v1::Column& column) {
  const std::optional<NumberSpelling> number = ScanCell(cell, column);
  return number ? number->integer : std::nullopt;
}

std::optional<bool> ParseBoolean(std::string_view cell) {
  bool value = false;
  return absl::SimpleAtob(cell, &value) ? std::optional(value) : std::nullopt;
}

void AppendNumber(double number, const v1::NumberFormat& format, std::string& out) {
  DigitBuffer buffer;
  auto [whole, fraction] =
      RoundToDigits(std::abs(number), std::max(0, format.max_decimals()), buffer);
  fraction = fraction.substr(0, fraction.find_last_not_of('0') + 1);
  if (number < 0 && (whole != "0" || !fraction.empty())) out.push_back('-');
  AppendGrouped(whole, format.thousands_separator(), out);

  const int64_t padding = format.min_decimals() - std::ssize(fraction);
  if (fraction.empty() && padding <= 0) return;
  out.push_back(format.decimal_comma() ? ',' : '.');
  out.append(fraction);
  if (padding > 0) out.append(padding, '0');
}

}  // namespace tabgen
