// A column's dates or times as instants, and as whole numbers of its unit.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/time_pattern.h"
#include "tabgen/v1/table.pb.h"

namespace tabgen {

enum class TimeKind {
  kDate,
  kTimeOfDay,
  kTimestamp,
  // The cells are integers that count from 1970.
  kEpoch,
  // Such as `45:10`.
  kDuration,
};

TimeKind KindOf(const v1::TimeFormat& format);

// Microseconds since the start of 1970 in UTC, or since midnight for a time of day. A time in a
// column without offsets counts as UTC. The cell has one of the format's patterns, or ISO 8601's.
std::optional<int64_t> ParseInstant(std::string_view cell, const v1::TimeFormat& format);

// The column's number for the unit that an instant lies in, and the instant at which a number's
// unit begins. Days and months are those of the local clock.
int64_t NumberOfInstant(int64_t micros, const v1::TimeFormat& format);
int64_t InstantOfNumber(double number, const v1::TimeFormat& format);

// The same in seconds, for comparing columns of different units.
double ToSeconds(double number, const v1::TimeFormat& format);
double FromSeconds(double seconds, const v1::TimeFormat& format);

// What the column's clock shows, and back. An hour that the clock shows twice is read as either.
int64_t LocalTimeOf(int64_t micros, const v1::TimeFormat& format);
int64_t InstantOfLocalTime(int64_t local_micros, const v1::TimeFormat& format);

// The offset that the column writes an instant with. It has at least one.
const v1::UtcOffset& OffsetAt(int64_t micros, const v1::TimeFormat& format);

// The length of a unit. A month's is the mean.
int64_t MicrosPerUnit(v1::TimeUnit unit);

// From 0 for Monday.
constexpr int WeekdayOf(int64_t local_micros) {
  const int64_t days_since_a_monday = FloorDivide(local_micros, kMicrosPerDay) + 3;
  return static_cast<int>(days_since_a_monday - 7 * FloorDivide(days_since_a_monday, 7));
}

// A date by the Gregorian calendar.
struct CivilDate {
  int year = 0;
  int month = 0;
  int day = 0;
};

CivilDate DateOf(int64_t local_micros);

}  // namespace tabgen
