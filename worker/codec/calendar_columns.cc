#include "worker/codec/calendar_columns.h"

#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

#include "core/time_names.h"
#include "worker/codec/hidden_column.h"
#include "worker/profile/timetable.h"

namespace tabgen {
namespace {

// Those of them that the calendar has.
std::vector<HiddenColumn> WeekdayAndHour(const v1::Calendar& calendar, const ColumnView& time) {
  HiddenColumn day = {absl::StrCat("weekday of ", time.name())};
  for (const int weekday : calendar.weekdays()) day.labels.emplace_back(kWeekdayNames[weekday]);
  HiddenColumn part = {absl::StrCat("hour of ", time.name())};
  for (const int second : calendar.day_part_begins()) {
    part.labels.push_back(absl::StrFormat("%02d:%02d", second / 3600, second / 60 % 60));
  }

  const Timetable timetable(calendar, time.column().time_format());
  std::vector<Timetable::Period> periods(time.counts().size(),
                                         {timetable.day_count(), timetable.part_count()});
  for (const int32_t code : time.number_codes()) {
    periods[code] = timetable.PeriodOf(time.NumberOfCode(code)).value();
  }
  for (const int32_t code : time.cells().codes) {
    day.pieces.push_back(periods[code].day);
    part.pieces.push_back(periods[code].part);
  }

  std::vector<HiddenColumn> columns;
  for (HiddenColumn* column : {&day, &part}) {
    if (column->labels.empty()) continue;
    if (time.number_codes().size() < periods.size()) column->labels.emplace_back("none");
    columns.push_back(std::move(*column));
  }
  return columns;
}

}  // namespace

void AddCalendarColumns(std::span<const ColumnView> columns, FittedCoding& fitted) {
  for (v1::StoredFact& stored : *fitted.coding.mutable_facts()) {
    if (!stored.fact().has_calendar()) continue;
    const int32_t time = stored.columns(0);
    if (fitted.coding.columns(time).has_result_range()) continue;
    stored.clear_columns();
    for (HiddenColumn& hidden : WeekdayAndHour(stored.fact().calendar(), columns[time])) {
      stored.add_columns(AddHiddenColumn(std::move(hidden), time, fitted));
    }
    stored.add_columns(time);
  }
}

}  // namespace tabgen
