// Where in the week and in the day a column's dates or times fall.
#pragma once

#include <cstdint>
#include <optional>

#include "absl/functional/function_ref.h"

#include "tabgen/v1/fact.pb.h"
#include "tabgen/v1/table.pb.h"
#include "worker/profile/interval.h"

namespace tabgen {

// By the column's own clock, or in UTC if its offset differs from row to row.
struct Moment {
  // From 0 for Monday.
  int weekday = 0;
  // After midnight.
  int second = 0;
};

// For a column whose unit is a day or less.
Moment MomentOf(double number, const v1::TimeFormat& format);

// Whether chance does not explain that so many rows all miss the times which `calendar` leaves out.
bool HasClosedTimes(const v1::Calendar& calendar, int64_t rows);

// The same times in as few parts of the day as possible.
v1::Calendar JoinDayParts(const v1::Calendar& calendar);

// A calendar laid over a column's numbers. Both must outlive it.
class Timetable {
 public:
  // Indices into the calendar's weekdays and into its parts of the day. 0 where it has none.
  struct Period {
    int day = 0;
    int part = 0;
  };

  Timetable(const v1::Calendar& calendar, const v1::TimeFormat& format)
      : calendar_(&calendar), format_(&format) {}

  // Both are at least 1.
  int day_count() const;
  int part_count() const;

  // Nothing at a time that the calendar leaves out.
  std::optional<Period> PeriodOf(double number) const;

  // Visits, in rising order, each run of `numbers` that lies in one part of one day. Visits none if
  // they span centuries, as those up to a sentinel do.
  void VisitPeriods(Interval numbers, absl::FunctionRef<void(Period, Interval)> visit) const;

 private:
  std::optional<int> DayOf(int weekday) const;

  const v1::Calendar* calendar_;
  const v1::TimeFormat* format_;
};

}  // namespace tabgen
