#include "core/time_format.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>

#include "core/number_noise.h"

namespace tabgen {
namespace {

// A caller may write a bound in these, whatever the column's own patterns are.
constexpr auto kIsoDates = std::to_array<std::string_view>(
    {"%Y-%m-%d", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%dT%H:%M:%S%z", "%Y-%m-%d %H:%M:%S",
     "%Y-%m-%d %H:%M:%S%z", "%Y-%m-%dT%H:%M", "%Y-%m-%d %H:%M", "%Y-%m"});
constexpr auto kIsoTimes = std::to_array<std::string_view>({"%H:%M:%S", "%H:%M"});

// The years 1 to 9999.
constexpr int64_t kFirstInstant = -719'162 * kMicrosPerDay;
constexpr int64_t kLastInstant = 2'932'897 * kMicrosPerDay - 1;

template <typename Patterns>
std::optional<ScannedTime> ScanByAny(std::string_view cell, const Patterns& patterns,
                                     int first_year) {
  for (const std::string_view pattern : patterns) {
    if (auto time = ScanTime(cell, pattern, first_year)) return time;
  }
  return std::nullopt;
}

bool CountsLocalDays(const v1::TimeFormat& format) {
  return format.unit() == v1::TIME_UNIT_DAY || format.unit() == v1::TIME_UNIT_MONTH;
}

int64_t OffsetMicrosAt(int64_t micros, const v1::TimeFormat& format) {
  return format.offsets().empty() ? 0 : OffsetAt(micros, format).seconds() * kMicrosPerSecond;
}

int64_t StartOfMonth(int64_t months_since_1970) {
  using namespace std::chrono;  // NOLINT(google-build-using-namespace)
  const sys_days first_day = (1970y / January + months(months_since_1970)) / 1;
  return first_day.time_since_epoch().count() * kMicrosPerDay;
}

}  // namespace

TimeKind KindOf(const v1::TimeFormat& format) {
  const std::string_view pattern = format.patterns(0);
  if (HasDirective(pattern, "sLN")) return TimeKind::kEpoch;
  if (HasDirective(pattern, "K")) return TimeKind::kDuration;
  if (format.time_of_day()) return TimeKind::kTimeOfDay;
  return HasDirective(pattern, "HI") ? TimeKind::kTimestamp : TimeKind::kDate;
}

std::optional<int64_t> ParseInstant(std::string_view cell, const v1::TimeFormat& format) {
  std::optional<ScannedTime> time = ScanByAny(cell, format.patterns(), format.first_year());
  if (!time) {
    time = format.time_of_day() ? ScanByAny(cell, kIsoTimes, 0) : ScanByAny(cell, kIsoDates, 0);
  }
  if (!time) return std::nullopt;
  if (time->offset_text.empty()) return InstantOfLocalTime(time->local_micros, format);
  return time->local_micros - time->offset_seconds * kMicrosPerSecond;
}

int64_t NumberOfInstant(int64_t micros, const v1::TimeFormat& format) {
  if (CountsLocalDays(format)) micros = LocalTimeOf(micros, format);
  if (format.unit() != v1::TIME_UNIT_MONTH)
    return FloorDivide(micros, MicrosPerUnit(format.unit()));
  const CivilDate date = DateOf(micros);
  return (date.year - 1970) * 12 + date.month - 1;
}

int64_t InstantOfNumber(double number, const v1::TimeFormat& format) {
  const int64_t unit = MicrosPerUnit(format.unit());
  const int64_t first = kFirstInstant / unit;
  const int64_t last = kLastInstant / unit;
  // The second clamp is for the first one's rounding.
  const int64_t count = std::clamp<int64_t>(
      std::llrint(std::clamp(number, static_cast<double>(first), static_cast<double>(last))), first,
      last);
  if (!CountsLocalDays(format)) return count * unit;
  return InstantOfLocalTime(
      format.unit() == v1::TIME_UNIT_MONTH ? StartOfMonth(count) : count * unit, format);
}

double ToSeconds(double number, const v1::TimeFormat& format) {
  return static_cast<double>(InstantOfNumber(number, format)) / kMicrosPerSecond;
}

double FromSeconds(double seconds, const v1::TimeFormat& format) {
  return static_cast<double>(NumberOfInstant(std::llrint(seconds * kMicrosPerSecond), format));
}

int64_t LocalTimeOf(int64_t micros, const v1::TimeFormat& format) {
  return micros + OffsetMicrosAt(micros, format);
}

int64_t InstantOfLocalTime(int64_t local_micros, const v1::TimeFormat& format) {
  const int64_t guess = local_micros - OffsetMicrosAt(local_micros, format);
  return local_micros - OffsetMicrosAt(guess, format);
}

const v1::UtcOffset& OffsetAt(int64_t micros, const v1::TimeFormat& format) {
  const auto& offsets = format.offsets();
  if (format.mixed_offsets()) {
    return *std::ranges::upper_bound(offsets.begin(), offsets.end() - 1, NoiseOf(micros) * 0x1p-32,
                                     {}, &v1::UtcOffset::cumulative_share);
  }
  const int64_t second = FloorDivide(micros, kMicrosPerSecond);
  return *(std::ranges::upper_bound(offsets.begin() + 1, offsets.end(), second, {},
                                    &v1::UtcOffset::begin) -
           1);
}

int64_t MicrosPerUnit(v1::TimeUnit unit) {
  switch (unit) {
    case v1::TIME_UNIT_MONTH:
      return std::chrono::microseconds(std::chrono::months(1)).count();
    case v1::TIME_UNIT_DAY:
      return kMicrosPerDay;
    case v1::TIME_UNIT_MINUTE:
      return 60 * kMicrosPerSecond;
    case v1::TIME_UNIT_SECOND:
      return kMicrosPerSecond;
    case v1::TIME_UNIT_MILLISECOND:
      return 1000;
    default:
      return 1;
  }
}

CivilDate DateOf(int64_t local_micros) {
  const std::chrono::year_month_day date =
      std::chrono::sys_days(std::chrono::days(FloorDivide(local_micros, kMicrosPerDay)));
  return {static_cast<int>(date.year()), static_cast<int>(static_cast<unsigned>(date.month())),
          static_cast<int>(static_cast<unsigned>(date.day()))};
}

}  // namespace tabgen
