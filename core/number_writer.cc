#include "core/number_writer.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>
#include <string_view>

#include "absl/strings/strip.h"

#include "core/number_noise.h"
#include "core/number_spelling.h"

namespace tabgen {
namespace {

// Room for any double in fixed notation, which takes at most 327 characters.
using DigitBuffer = std::array<char, 384>;

// A magnitude's digits on each side of the decimal mark.
struct Digits {
  std::string_view whole;
  std::string_view fraction;
  std::optional<int> exponent;
};

Digits SplitAtPoint(const char* begin, const char* end) {
  const char* point = std::find(begin, end, '.');
  return {{begin, point}, {std::min(point + 1, end), end}};
}

// The shortest spelling comes first, since further digits would only be the double's noise.
Digits ShortestDigits(double magnitude, std::chars_format notation, int decimals,
                      DigitBuffer& buffer) {
  const auto spell = [&](auto... precision) {
    char* const begin = buffer.data();
    char* const end = std::to_chars(begin, buffer.end(), magnitude, notation, precision...).ptr;
    char* const mark = std::find(begin, end, 'e');
    Digits digits = SplitAtPoint(begin, mark);
    if (mark != end)
      std::from_chars(mark + (mark[1] == '+' ? 2 : 1), end, digits.exponent.emplace());
    return digits;
  };
  const Digits shortest = spell();
  return std::ssize(shortest.fraction) <= decimals ? shortest : spell(decimals);
}

Digits PlainDigits(double magnitude, int decimals, DigitBuffer& buffer) {
  constexpr auto kLimit = static_cast<double>(PowerOfTen(kExactDigits));
  const double scaled =
      decimals <= kExactDigits ? magnitude * static_cast<double>(PowerOfTen(decimals)) : kLimit;
  if (scaled >= kLimit)
    return ShortestDigits(magnitude, std::chars_format::fixed, decimals, buffer);
  // The zeros in front serve a number that has fewer digits than decimals.
  char* const first = std::fill_n(buffer.data(), kExactDigits + 1, '0');
  char* const end = std::to_chars(first, buffer.end(), std::llrint(scaled)).ptr;
  char* const mark = end - decimals;
  return {{std::min(first, mark - 1), mark}, {mark, end}};
}

Digits DigitsOf(double magnitude, const v1::NumberFormat& format, DigitBuffer& buffer) {
  if (format.has_exponent()) {
    const v1::ExponentFormat& style = format.exponent();
    const Digits digits =
        ShortestDigits(magnitude, std::chars_format::scientific, style.max_decimals(), buffer);
    if (digits.exponent < style.plain_begin() || digits.exponent >= style.plain_end())
      return digits;
  }
  return PlainDigits(magnitude, std::max(0, format.max_decimals()), buffer);
}

// The integer that `number` stands for, with the digits that a double lacks made up.
int64_t LongInteger(double number, const v1::LongIntegers& format) {
  using Wide = __int128_t;
  using Limits = std::numeric_limits<int64_t>;
  const auto rounded = static_cast<Wide>(std::round(std::clamp(number, -0x1p63, 0x1p63)));
  int64_t lacking = 1;
  while (std::abs(number) >= 1e15 * static_cast<double>(lacking) && lacking < 10'000) lacking *= 10;
  const int64_t noise = NoiseOf(static_cast<int64_t>(rounded)) % lacking - lacking / 2;
  const int64_t step = PowerOfTen(format.trailing_zeros());
  // Zeros that are known need not be made up: the nearest multiple is the one that was meant.
  Wide integer = format.origin() + rounded + (step < lacking ? noise : 0);
  integer += integer < 0 ? -step / 2 : step / 2;
  return static_cast<int64_t>(std::clamp<Wide>(integer, Limits::min(), Limits::max())) / step *
         step;
}

void AppendPadding(int64_t zeros, std::string& out) {
  if (zeros > 0) out.append(zeros, '0');
}

void AppendGrouped(std::string_view digits, std::string_view separator, std::string& out) {
  const size_t lead = separator.empty() ? digits.size() : (digits.size() - 1) % 3 + 1;
  out.append(digits.substr(0, lead));
  for (size_t i = lead; i < digits.size(); i += 3) out.append(separator).append(digits, i, 3);
}

void AppendExponent(int exponent, const v1::ExponentFormat& format, std::string& out) {
  out += exponent < 0 ? absl::StripSuffix(format.mark(), "+") : format.mark();
  if (exponent < 0) out.push_back('-');
  const std::string digits = std::to_string(std::abs(exponent));
  AppendPadding(format.exponent_digits() - std::ssize(digits), out);
  out += digits;
}

void AppendMagnitude(const Digits& digits, const v1::NumberFormat& format, std::string& out) {
  const int decimals = digits.exponent ? format.exponent().min_decimals() : format.min_decimals();
  const bool has_mark = !digits.fraction.empty() || decimals > 0;
  if (!format.bare_fraction() || !has_mark || digits.whole != "0") {
    AppendPadding(format.padded_digits() - std::ssize(digits.whole), out);
    AppendGrouped(digits.whole, format.thousands_separator(), out);
  }
  if (has_mark) {
    out.push_back(format.decimal_comma() ? ',' : '.');
    out += digits.fraction;
    AppendPadding(decimals - std::ssize(digits.fraction), out);
  }
  if (digits.exponent) AppendExponent(*digits.exponent, format.exponent(), out);
}

const v1::Affixes& AffixesFor(double number, const v1::NumberFormat& format) {
  if (number < 0 && format.has_negative()) return format.negative();
  if (number > 0 && format.has_positive()) return format.positive();
  return number == 1 && format.has_singular() ? format.singular() : format.unit();
}

}  // namespace

void WriteNumber(double number, const v1::NumberFormat& format, std::string& out) {
  DigitBuffer buffer;
  Digits digits;
  if (format.has_long_integers()) {
    const int64_t integer = LongInteger(number, format.long_integers());
    char* const end = std::to_chars(buffer.data(), buffer.end(), integer).ptr;
    digits.whole = absl::StripPrefix({buffer.data(), end}, "-");
    number = static_cast<double>(integer);
  } else {
    digits = DigitsOf(std::abs(number), format, buffer);
    digits.fraction = digits.fraction.substr(0, digits.fraction.find_last_not_of('0') + 1);
    if (digits.whole == "0" && digits.fraction.empty()) number = 0;
  }
  const v1::Affixes& affixes = AffixesFor(number, format);
  if (number < 0 && !format.has_negative()) out.push_back('-');
  out += affixes.prefix();
  AppendMagnitude(digits, format, out);
  out += affixes.suffix();
}

}  // namespace tabgen
