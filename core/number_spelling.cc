#include "core/number_spelling.h"

#include <algorithm>
#include <charconv>
#include <string>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace tabgen {
namespace {

constexpr std::string_view kMinusSign = "\u2212";

bool HasDigitAt(std::string_view text, size_t index) {
  return index < text.size() && absl::ascii_isdigit(text[index]);
}

std::string_view ConsumeDigits(std::string_view& text) {
  size_t size = 0;
  while (HasDigitAt(text, size)) ++size;
  const std::string_view digits = text.substr(0, size);
  text.remove_prefix(size);
  return digits;
}

// Up to the first digit, or to the mark before it unless that ends a word, as in `Rs.500`.
std::string_view ConsumeLeadingText(std::string_view& text, char mark) {
  size_t size = std::ranges::find_if(text, absl::ascii_isdigit) - text.begin();
  if (size > 0 && text[size - 1] == mark && (size == 1 || !absl::ascii_isalpha(text[size - 2]))) {
    --size;
  }
  const std::string_view prefix = text.substr(0, size);
  text.remove_prefix(size);
  return prefix;
}

// Takes a whole exponent or nothing, since the `e` of `5em` begins a unit.
std::string_view ConsumeExponent(std::string_view& text) {
  if (!text.starts_with('e') && !text.starts_with('E')) return {};
  std::string_view rest = text.substr(1);
  if (rest.starts_with('+') || rest.starts_with('-')) rest.remove_prefix(1);
  if (ConsumeDigits(rest).empty()) return {};
  const std::string_view exponent = text.substr(0, text.size() - rest.size());
  text = rest;
  return exponent;
}

bool ConsumeFromEitherEnd(std::string_view& text, std::string_view part) {
  return absl::ConsumePrefix(&text, part) || absl::ConsumeSuffix(&text, part);
}

// Takes the sign out of a unit, and returns it, or 0 if there is none. A ledger may also write a
// negative number as `(12)` or `12-`.
int ConsumeSign(AffixViews& unit) {
  if (unit.empty()) return 0;
  if (AffixViews rest = unit;
      ConsumeFromEitherEnd(rest.prefix, "(") && ConsumeFromEitherEnd(rest.suffix, ")")) {
    unit = rest;
    return -1;
  }
  if (ConsumeFromEitherEnd(unit.prefix, "+")) return 1;
  const bool is_negative = ConsumeFromEitherEnd(unit.prefix, "-") ||
                           ConsumeFromEitherEnd(unit.prefix, kMinusSign) ||
                           absl::ConsumeSuffix(&unit.suffix, "-");
  return is_negative ? -1 : 0;
}

AffixViews WithoutSpaces(std::string_view prefix, std::string_view suffix) {
  return {absl::StripAsciiWhitespace(prefix), absl::StripAsciiWhitespace(suffix)};
}

template <typename T>
std::optional<T> FromChars(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

// `digits`, with any sign, times ten to the power of `exponent`.
std::optional<double> ToDouble(std::string_view digits, int exponent) {
  // The quotient of two exact doubles is rounded correctly, and serves nearly every cell.
  if (digits.size() <= kExactDigits && exponent <= 0 && exponent >= -kExactDigits) {
    return static_cast<double>(*FromChars<int64_t>(digits)) /
           static_cast<double>(PowerOfTen(-exponent));
  }
  return FromChars<double>(absl::StrCat(digits, "e", exponent));
}

// Sets the value from all of its digits, with any sign. False if a double cannot hold it.
bool SetValue(std::string& digits, NumberSpelling& number) {
  int exponent = -number.fraction_digits;
  if (!number.exponent.empty()) {
    const auto power = FromChars<int16_t>(absl::StripPrefix(number.exponent.substr(1), "+"));
    if (!power) return false;
    exponent += *power;
  }
  const std::optional<double> value = ToDouble(digits, exponent);
  if (!value) return false;
  number.value = *value;
  if (number.value == 0) {
    number.integer = 0;
    return true;
  }
  const int trailing_zeros = static_cast<int>(digits.size() - 1 - digits.find_last_not_of('0'));
  number.needed_decimals = std::max(0, -exponent - trailing_zeros);
  if (number.needed_decimals == 0) {
    digits.resize(std::ssize(digits) + exponent, '0');
    number.integer = FromChars<int64_t>(digits);
  }
  return true;
}

}  // namespace

std::optional<NumberSpelling> ScanNumberWithAnyUnit(std::string_view cell,
                                                    const v1::NumberFormat& format) {
  NumberSpelling number;
  const std::string_view mark = format.decimal_comma() ? "," : ".";
  const std::string_view separator = format.thousands_separator();
  std::string_view rest = absl::StripAsciiWhitespace(cell);
  number.affixes.prefix = ConsumeLeadingText(rest, mark.front());

  std::string digits(ConsumeDigits(rest));
  number.has_leading_zero = digits.size() > 1 && digits.front() == '0';
  const bool may_group =
      !separator.empty() && !digits.empty() && digits.size() <= 3 && digits.front() != '0';
  while (may_group && rest.starts_with(separator) && HasDigitAt(rest, separator.size())) {
    rest.remove_prefix(separator.size());
    const std::string_view group = ConsumeDigits(rest);
    if (group.size() != 3) return std::nullopt;
    digits += group;
    number.has_thousands_separator = true;
  }
  number.whole_digits = static_cast<int>(digits.size());
  number.has_mark = absl::ConsumePrefix(&rest, mark);
  digits += ConsumeDigits(rest);
  number.fraction_digits = static_cast<int>(digits.size()) - number.whole_digits;
  if (digits.empty()) return std::nullopt;
  number.exponent = ConsumeExponent(rest);
  number.affixes.suffix = rest;

  AffixViews unit = WithoutSpaces(number.affixes.prefix, number.affixes.suffix);
  const int sign = ConsumeSign(unit);
  number.unit = WithoutSpaces(unit.prefix, unit.suffix);
  number.has_sign = sign != 0;
  if (sign < 0) digits.insert(0, 1, '-');
  return SetValue(digits, number) ? std::optional(number) : std::nullopt;
}

std::optional<NumberSpelling> ScanNumber(std::string_view cell, const v1::NumberFormat& format) {
  std::optional<NumberSpelling> number = ScanNumberWithAnyUnit(cell, format);
  if (!number || number->unit.empty()) return number;
  const auto has = [&](const v1::Affixes& unit) {
    return number->unit == WithoutSpaces(unit.prefix(), unit.suffix());
  };
  return has(format.unit()) || has(format.singular()) ? number : std::nullopt;
}

}  // namespace tabgen
