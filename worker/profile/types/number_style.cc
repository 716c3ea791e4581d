#include "worker/profile/types/number_style.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

namespace tabgen {
namespace {

// Beyond any double's exponent.
constexpr int kNoExponentLimit = 400;

v1::Affixes ToProto(AffixViews views) {
  v1::Affixes affixes;
  affixes.set_prefix(views.prefix);
  affixes.set_suffix(views.suffix);
  return affixes;
}

int ExponentOf(double magnitude) { return static_cast<int>(std::floor(std::log10(magnitude))); }

}  // namespace

NumberStyle::NumberStyle(v1::NumberFormat format) : format_(std::move(format)) {}

void NumberStyle::Add(const NumberSpelling& number, int64_t rows) {
  AddAffixes(number, rows);
  needed_decimals_ = std::max(needed_decimals_, number.needed_decimals);
  are_integers_ &= number.integer && number.exponent.empty();
  if (are_integers_) {
    integers_.Add(*number.integer);
    while (common_divisor_ > 1 && *number.integer % common_divisor_ != 0) common_divisor_ /= 10;
  }
  if (!number.exponent.empty()) {
    AddExponent(number, rows);
    return;
  }

  is_grouped_ |= number.has_thousands_separator;
  is_padded_ |= number.has_leading_zero;
  whole_digits_.Add(number.whole_digits);
  fraction_digits_.Add(number.fraction_digits);
  if (number.value == 0) return;
  plain_magnitudes_.Add(std::abs(number.value));
  if (std::abs(number.value) < 1) bare_fractions_ += number.whole_digits == 0 ? rows : -rows;
}

void NumberStyle::AddAffixes(const NumberSpelling& number, int64_t rows) {
  if (number.value > 0) positive_rows_ += rows;
  if (number.has_sign) {
    if (number.value != 0) (number.value < 0 ? negative_ : positive_).Add(number.affixes, rows);
  } else if (!number.unit.empty()) {
    (number.unit.suffix == format_.unit().suffix() ? unit_ : singular_).Add(number.affixes, rows);
  }
}

void NumberStyle::AddExponent(const NumberSpelling& number, int64_t rows) {
  mantissa_decimals_.Add(number.fraction_digits);
  exponent_digits_.Add(
      static_cast<int>(std::ranges::count_if(number.exponent, absl::ascii_isdigit)));
  if (number.value != 0) scientific_magnitudes_.Add(std::abs(number.value));
  exponent_letters_.Add(number.exponent[0], rows);
  if (number.exponent[1] != '-') exponent_pluses_ += number.exponent[1] == '+' ? rows : -rows;
}

v1::NumberFormat NumberStyle::Format() const {
  v1::NumberFormat format = format_;
  format.set_max_decimals(needed_decimals_);
  if (!fraction_digits_.empty()) format.set_min_decimals(fraction_digits_.least);
  if (!is_grouped_) format.clear_thousands_separator();
  if (is_padded_ && whole_digits_.least > 1) format.set_padded_digits(whole_digits_.least);
  format.set_bare_fraction(bare_fractions_ > 0);
  SetAffixes(format);
  if (!scientific_magnitudes_.empty()) SetExponent(*format.mutable_exponent());
  if (are_integers_ && !integers_.empty()) SetLongIntegers(format);
  return format;
}

void NumberStyle::SetAffixes(v1::NumberFormat& format) const {
  if (unit_.total() > 0) *format.mutable_unit() = ToProto(unit_.winner());
  format.clear_singular();
  if (singular_.total() > 0) *format.mutable_singular() = ToProto(singular_.winner());
  if (2 * positive_.total() > positive_rows_)
    *format.mutable_positive() = ToProto(positive_.winner());
  const std::string minus_first = absl::StrCat("-", format.unit().prefix());
  if (negative_.total() > 0 &&
      negative_.winner() != AffixViews{minus_first, format.unit().suffix()}) {
    *format.mutable_negative() = ToProto(negative_.winner());
  }
}

void NumberStyle::SetExponent(v1::ExponentFormat& format) const {
  // Whatever pads exponents, as C and Python do, also gives them a plus.
  const bool has_plus =
      exponent_pluses_ > 0 || (exponent_pluses_ == 0 && exponent_digits_.least > 1);
  format.set_mark(std::string(1, exponent_letters_.winner()) + (has_plus ? "+" : ""));
  format.set_exponent_digits(exponent_digits_.least);
  format.set_min_decimals(mantissa_decimals_.least);
  format.set_max_decimals(mantissa_decimals_.most);
  if (plain_magnitudes_.empty()) return;
  // Only an end of the plain numbers that has others beyond it is a limit.
  format.set_plain_begin(scientific_magnitudes_.least < plain_magnitudes_.least
                             ? ExponentOf(plain_magnitudes_.least)
                             : -kNoExponentLimit);
  format.set_plain_end(scientific_magnitudes_.most > plain_magnitudes_.most
                           ? ExponentOf(plain_magnitudes_.most) + 1
                           : kNoExponentLimit);
}

void NumberStyle::SetLongIntegers(v1::NumberFormat& format) const {
  constexpr int64_t kExactLimit = PowerOfTen(kExactDigits);
  constexpr int64_t kRoundness = kExactLimit / 10;
  if (integers_.least > -kExactLimit && integers_.most < kExactLimit) return;
  v1::LongIntegers& integers = *format.mutable_long_integers();
  // Both ends then lie less than `kExactLimit` from the origin.
  if (integers_.most / kRoundness - integers_.least / kRoundness < 9) {
    integers.set_origin(integers_.least / kRoundness * kRoundness);
  }
  for (int64_t divisor = common_divisor_; divisor > 1; divisor /= 10) {
    integers.set_trailing_zeros(integers.trailing_zeros() + 1);
  }
}

}  // namespace tabgen
