#include "worker/profile/timetable.h"

#include <algorithm>
#include <cmath>

#include "core/time_format.h"

namespace tabgen {
namespace {

constexpr int64_t kMostDays = 200 * 365;
// In nats.
constexpr double kLeastEvidence = 15;

int64_t ClockOfNumber(double number, const v1::TimeFormat& format) {
  if (format.unit() == v1::TIME_UNIT_DAY) return std::llround(number) * kMicrosPerDay;
  const int64_t instant = InstantOfNumber(number, format);
  return format.mixed_offsets() ? instant : LocalTimeOf(instant, format);
}

// The first number that is not before a time on the clock.
double NumberOfClock(int64_t clock, const v1::TimeFormat& format) {
  const bool has_offset = format.unit() != v1::TIME_UNIT_DAY && !format.mixed_offsets();
  const int64_t instant = has_offset ? InstantOfLocalTime(clock, format) : clock;
  const int64_t unit = MicrosPerUnit(format.unit());
  return static_cast<double>(FloorDivide(instant + unit - 1, unit));
}

}  // namespace

Moment MomentOf(double number, const v1::TimeFormat& format) {
  const int64_t clock = ClockOfNumber(number, format);
  const int64_t of_day = clock - FloorDivide(clock, kMicrosPerDay) * kMicrosPerDay;
  return {WeekdayOf(clock), static_cast<int>(of_day / kMicrosPerSecond)};
}

bool HasClosedTimes(const v1::Calendar& calendar, int64_t rows) {
  double open = calendar.day_part_begins().empty() ? 1 : 0;
  for (int i = 0; i < calendar.day_part_begins_size(); ++i) {
    open += static_cast<double>(calendar.day_part_ends(i) - calendar.day_part_begins(i)) /
            kSecondsPerDay;
  }
  if (calendar.weekly()) open *= calendar.weekdays_size() / 7.0;
  return -std::log(open) * static_cast<double>(rows) > kLeastEvidence;
}

v1::Calendar JoinDayParts(const v1::Calendar& calendar) {
  v1::Calendar joined = calendar;
  joined.clear_day_part_begins();
  joined.clear_day_part_ends();
  for (int i = 0; i < calendar.day_part_begins_size(); ++i) {
    if (i > 0 && calendar.day_part_begins(i) == calendar.day_part_ends(i - 1)) {
      joined.mutable_day_part_ends()->RemoveLast();
    } else {
      joined.add_day_part_begins(calendar.day_part_begins(i));
    }
    joined.add_day_part_ends(calendar.day_part_ends(i));
  }
  return joined;
}

int Timetable::day_count() const { return calendar_->weekly() ? calendar_->weekdays_size() : 1; }

int Timetable::part_count() const { return std::max(1, calendar_->day_part_begins_size()); }

std::optional<int> Timetable::DayOf(int weekday) const {
  if (!calendar_->weekly()) return 0;
  const auto& weekdays = calendar_->weekdays();
  const auto found = std::ranges::find(weekdays, weekday);
  if (found == weekdays.end()) return std::nullopt;
  return found - weekdays.begin();
}

std::optional<Timetable::Period> Timetable::PeriodOf(double number) const {
  const auto [weekday, second] = MomentOf(number, *format_);
  const std::optional<int> day = DayOf(weekday);
  if (!day) return std::nullopt;
  const auto& ends = calendar_->day_part_ends();
  if (ends.empty()) return Period{*day};
  const auto part = static_cast<int>(std::ranges::upper_bound(ends, second) - ends.begin());
  if (part == ends.size() || second < calendar_->day_part_begins(part)) return std::nullopt;
  return Period{*day, part};
}

void Timetable::VisitPeriods(Interval numbers,
                             absl::FunctionRef<void(Period, Interval)> visit) const {
  const int64_t first_date = FloorDivide(ClockOfNumber(numbers.low, *format_), kMicrosPerDay);
  const int64_t last_date = FloorDivide(ClockOfNumber(numbers.high, *format_), kMicrosPerDay);
  if (last_date - first_date > kMostDays) return;
  const bool has_parts = !calendar_->day_part_begins().empty();
  for (int64_t date = first_date; date <= last_date; ++date) {
    const std::optional<int> day = DayOf(WeekdayOf(date * kMicrosPerDay));
    const auto number_at = [&](int64_t second) {
      return NumberOfClock(date * kMicrosPerDay + second * kMicrosPerSecond, *format_);
    };
    for (int part = 0; day && part < part_count(); ++part) {
      const double begin = number_at(has_parts ? calendar_->day_part_begins(part) : 0);
      const double end = number_at(has_parts ? calendar_->day_part_ends(part) : kSecondsPerDay);
      const Interval run = {std::max(begin, numbers.low), std::min(end - 1, numbers.high)};
      if (run.low <= run.high) visit({*day, part}, run);
    }
  }
}

}  // namespace tabgen
