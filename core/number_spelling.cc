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

std::string_view ConsumeDigits(std::string_view& text) {
  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, absl::ascii_isdigit));
  text.remove_prefix(digits.size());
  return digits;
}

// Returns whether the sign is negative.
bool ConsumeSign(std::string_view& text) {
  if (absl::ConsumePrefix(&text, "+")) return false;
  return absl::ConsumePrefix(&text, "-") || absl::ConsumePrefix(&text, "\u2212");
}

// The same for a cell, which a ledger may also write as `(12)` or `12-`.
bool ConsumeNegation(std::string_view& text) {
  if (text.starts_with('(') && text.ends_with(')')) {
    text = text.substr(1, text.size() - 2);
    return true;
  }
  return absl::ConsumeSuffix(&text, "-") || ConsumeSign(text);
}

template <typename T>
std::optional<T> FromChars(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

}  // namespace

std::optional<NumberSpelling> ScanNumber(std::string_view cell, const v1::NumberFormat& format) {
  NumberSpelling number;
  std::string_view rest = absl::StripAsciiWhitespace(cell);
  const std::string_view sign = ConsumeNegation(rest) ? "-" : "";

  std::string digits(ConsumeDigits(rest));
  number.has_leading_zero = digits.size() > 1 && digits.front() == '0';
  const bool may_group = !format.thousands_separator().empty() && !digits.empty() &&
                         digits.size() <= 3 && digits.front() != '0';
  while (may_group && absl::ConsumePrefix(&rest, format.thousands_separator())) {
    const std::string_view group = ConsumeDigits(rest);
    if (group.size() != 3) return std::nullopt;
    digits += group;
    number.has_thousands_separator = true;
  }
  number.has_mark = absl::ConsumePrefix(&rest, format.decimal_comma() ? "," : ".");
  const std::string_view fraction = ConsumeDigits(rest);
  digits += fraction;

  // The number is `digits` times ten to this power.
  int exponent = -static_cast<int>(fraction.size());
  number.has_exponent = absl::ConsumePrefix(&rest, "e") || absl::ConsumePrefix(&rest, "E");
  if (number.has_exponent) {
    const bool negative = ConsumeSign(rest);
    const std::optional<int16_t> power = FromChars<int16_t>(ConsumeDigits(rest));
    if (!power) return std::nullopt;
    exponent += negative ? -*power : *power;
  }
  if (digits.empty() || !rest.empty()) return std::nullopt;

  const std::optional<double> value = FromChars<double>(absl::StrCat(sign, digits, "e", exponent));
  if (!value) return std::nullopt;
  number.value = *value;
  number.written_decimals = std::max(0, -exponent);
  if (number.value == 0) {
    number.integer = 0;
    return number;
  }
  const int trailing_zeros = static_cast<int>(digits.size() - 1 - digits.find_last_not_of('0'));
  number.needed_decimals = std::max(0, -exponent - trailing_zeros);
  if (number.needed_decimals == 0) {
    digits.resize(std::ssize(digits) + exponent, '0');
    number.integer = FromChars<int64_t>(digits.insert(0, sign));
  }
  return number;
}

}  // namespace tabgen
