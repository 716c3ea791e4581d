// Patterns of dates and times, such as `%d.%m.%Y %H:%M`, and reading a cell by one.
//
//   %Y %y     the year, in four digits or two     %H %I     the hour, to 23 or to 12
//   %m %b %B  the month: 03, Mar, March           %K        hours beyond a day, as in 45:10
//   %d %o     the day, and its `st` or `th`       %M %S     minutes; seconds with any fraction
//   %a %A     the weekday: Sat, Saturday          %p %z     AM or PM; the offset from UTC
//   %s %L %N  seconds, ms or µs since 1970        %R        hours and minutes as one number: 1745
//
// A flag may follow the `%`. A number has no padding with `-` and spaces with `_`, a word is in
// capitals with `^` and in small letters with `#`, and a fraction follows a comma with `,`. Flags
// bear only on writing.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace tabgen {

inline constexpr int64_t kSecondsPerDay = 86'400;
inline constexpr int64_t kMicrosPerSecond = 1'000'000;
inline constexpr int64_t kMicrosPerDay = kSecondsPerDay * kMicrosPerSecond;

// A quotient that is rounded down, also before 1970. `divisor` is positive.
constexpr int64_t FloorDivide(int64_t dividend, int64_t divisor) {
  return dividend / divisor - (dividend % divisor < 0 ? 1 : 0);
}

// One part of a pattern.
struct Directive {
  // 0 for a character that stands for itself.
  char letter = 0;
  // The flag or 0, or else that character.
  char flag = 0;
};

// Takes the first part off a pattern that is not empty.
constexpr Directive ConsumeDirective(std::string_view& pattern) {
  const bool is_literal = pattern.size() < 2 || pattern.front() != '%';
  const bool has_flag = !is_literal && pattern.size() > 2 &&
                        std::string_view("-_^#,").find(pattern[1]) != std::string_view::npos;
  Directive directive = {0, pattern[0]};
  if (!is_literal)
    directive = has_flag ? Directive{pattern[2], pattern[1]} : Directive{pattern[1], 0};
  pattern.remove_prefix(is_literal ? 1 : 2 + has_flag);
  return directive;
}

// Whether the pattern has a directive with one of these letters.
bool HasDirective(std::string_view pattern, std::string_view letters);

// What a cell says. The views are of the cell.
struct ScannedTime {
  // What its clock shows, in microseconds since 1970, or since midnight if it has no date.
  int64_t local_micros = 0;
  int year = 0;
  // The digits of a fraction of a second.
  std::string_view fraction;
  // Empty if there is no offset.
  std::string_view offset_text;
  int32_t offset_seconds = 0;
};

// Gives nothing unless all of the cell fits the pattern and is a real date. Padding, case and
// abbreviations are free. A two-digit year is one of the hundred from `first_year` on.
std::optional<ScannedTime> ScanTime(std::string_view cell, std::string_view pattern,
                                    int first_year);

}  // namespace tabgen
