// A symbol for a date stands for days or months, and so cannot tell a Sunday from a Monday. A
// calendar lets the model choose the weekday and the hour first.
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>

#include "absl/strings/str_cat.h"

#include "core/time_format.h"
#include "worker/profile/facts/searches.h"
#include "worker/profile/timetable.h"

namespace tabgen {
namespace {

constexpr int64_t kLeastRows = 30;
constexpr size_t kLeastValues = 8;
constexpr int kSecondsPerHour = 3600;
// Opening and closing times are multiples of this.
constexpr int kQuarterHour = 900;
// Over a longer time, as with dates of birth, a calendar slows sampling, so it must show a pattern.
constexpr double kMostDaysWithoutPattern = 12 * 365;
constexpr double kMostDays = 150 * 365;

// How the rows fall over the week and over the day.
struct Census {
  explicit Census(const ColumnView& column) {
    first_second.fill(kSecondsPerDay);
    for (const int32_t code : column.number_codes()) {
      const auto [weekday, second] =
          MomentOf(column.NumberOfCode(code), column.column().time_format());
      const int hour = second / kSecondsPerHour;
      rows += column.counts()[code];
      weekdays[weekday] += column.counts()[code];
      hours[hour] += column.counts()[code];
      first_second[hour] = std::min(first_second[hour], second);
      last_second[hour] = std::max(last_second[hour], second);
    }
  }

  int64_t rows = 0;
  std::array<int64_t, 7> weekdays = {};
  std::array<int64_t, 24> hours = {};
  // For each hour.
  std::array<int, 24> first_second = {};
  std::array<int, 24> last_second = {};
};

// By a chi-squared test, at about six standard deviations.
bool IsUneven(std::span<const int64_t> counts) {
  const auto classes = static_cast<double>(counts.size());
  const double mean = static_cast<double>(std::reduce(counts.begin(), counts.end())) / classes;
  double chi_square = 0;
  for (const int64_t count : counts) {
    chi_square += std::pow(static_cast<double>(count) - mean, 2) / mean;
  }
  return chi_square > classes + 6 * std::sqrt(2 * classes);
}

// One for each hour that has rows. Next to an hour that has none, it is cut to the quarters in use.
void AddDayParts(const Census& census, v1::Calendar& calendar) {
  for (int hour = 0; hour < 24; ++hour) {
    if (census.hours[hour] == 0) continue;
    int begin = hour * kSecondsPerHour;
    int end = begin + kSecondsPerHour;
    if (census.hours[(hour + 23) % 24] == 0) {
      begin = census.first_second[hour] / kQuarterHour * kQuarterHour;
    }
    if (census.hours[(hour + 1) % 24] == 0) {
      const int last = census.last_second[hour];
      end = last % kQuarterHour == 0 ? last + 1 : (last / kQuarterHour + 1) * kQuarterHour;
    }
    calendar.add_day_part_begins(begin);
    calendar.add_day_part_ends(end);
  }
}

// Without the few values at either end, which may be sentinels or slips.
double DaysSpanned(const ColumnView& column) {
  const std::vector<int32_t>& codes = column.number_codes();
  const auto seconds = [&](size_t rank) {
    return ToSeconds(column.NumberOfCode(codes[rank]), column.column().time_format());
  };
  const size_t strays = 1 + codes.size() / 100;
  return (seconds(codes.size() - 1 - strays) - seconds(strays)) / kSecondsPerDay;
}

std::optional<v1::Calendar> CalendarOf(const ColumnView& column) {
  const v1::TimeFormat& format = column.column().time_format();
  if (!column.column().has_time_format() || format.time_of_day() ||
      format.unit() == v1::TIME_UNIT_MONTH || column.number_codes().size() < kLeastValues) {
    return std::nullopt;
  }
  const Census census(column);
  const double days = DaysSpanned(column);
  const bool is_weekly = days >= 7;
  const bool is_daily = days >= 2 && format.unit() != v1::TIME_UNIT_DAY;
  const bool shows_pattern = IsUneven(census.weekdays) || (is_daily && IsUneven(census.hours));
  if (census.rows < kLeastRows || (!is_weekly && !is_daily) ||
      days > (shows_pattern ? kMostDays : kMostDaysWithoutPattern)) {
    return std::nullopt;
  }
  v1::Calendar calendar;
  calendar.set_weekly(is_weekly);
  for (int weekday = 0; is_weekly && weekday < 7; ++weekday) {
    if (census.weekdays[weekday] > 0) calendar.add_weekdays(weekday);
  }
  if (is_daily) AddDayParts(census, calendar);
  return calendar;
}

}  // namespace

std::vector<v1::Fact> FindCalendars(Columns columns, WorkMeter& meter, int64_t /*limit*/) {
  std::vector<v1::Fact> facts;
  for (const ColumnView* column : columns) {
    meter.Spend(std::ssize(column->number_codes()));
    if (const std::optional<v1::Calendar> calendar = CalendarOf(*column)) {
      facts.push_back(NewFact(absl::StrCat("calendar of ", column->name()), {{column}}));
      *facts.back().mutable_calendar() = *calendar;
    }
  }
  return facts;
}

}  // namespace tabgen
