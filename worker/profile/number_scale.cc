#include "worker/profile/number_scale.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "core/cell_format.h"
#include "core/time_format.h"

namespace tabgen {
namespace {

int64_t OriginOf(const v1::Column& column) {
  return column.number_format().long_integers().origin();
}

// A column without offsets is taken to show the clock of the one that it is compared with.
double NumberAt(int64_t instant, const v1::TimeFormat& from, const v1::TimeFormat& to) {
  const auto shares_clock = [](const v1::TimeFormat& bare, const v1::TimeFormat& zoned) {
    return bare.offsets().empty() && !zoned.offsets().empty() && !zoned.mixed_offsets() &&
           KindOf(bare) != TimeKind::kEpoch;
  };
  if (shares_clock(to, from)) instant = LocalTimeOf(instant, from);
  if (shares_clock(from, to)) instant = InstantOfLocalTime(instant, to);
  return static_cast<double>(NumberOfInstant(instant, to));
}

}  // namespace

bool AreComparable(const v1::Column& a, const v1::Column& b) {
  return IsNumeric(a) && IsNumeric(b) && a.has_time_format() == b.has_time_format() &&
         a.time_format().time_of_day() == b.time_format().time_of_day();
}

bool HaveOneScale(const v1::Column& a, const v1::Column& b) {
  return OriginOf(a) == OriginOf(b) && a.time_format().unit() == b.time_format().unit() &&
         a.time_format().offsets().empty() == b.time_format().offsets().empty();
}

double Rescale(double number, const v1::Column& from, const v1::Column& to) {
  if (std::isnan(number) || HaveOneScale(from, to)) return number;
  if (!from.has_time_format()) {
    return number + static_cast<double>(static_cast<__int128_t>(OriginOf(from)) - OriginOf(to));
  }
  return NumberAt(InstantOfNumber(number, from.time_format()), from.time_format(),
                  to.time_format());
}

Interval EqualNumbers(double number, const v1::Column& from, const v1::Column& to) {
  const double first = Rescale(number, from, to);
  if (!from.has_time_format() || HaveOneScale(from, to)) return {first, first};
  const int64_t last_instant = InstantOfNumber(number + 1, from.time_format()) - 1;
  return {first, std::max(first, NumberAt(last_instant, from.time_format(), to.time_format()))};
}

}  // namespace tabgen
