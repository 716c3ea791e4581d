// Times of day that are written as one number, such as `517` and `1745`. As integers they would get
// new values such as `1375`, and their differences would be no minutes.
#include <algorithm>
#include <array>
#include <bitset>
#include <optional>
#include <string>

#include "absl/strings/str_cat.h"

#include "core/time_pattern.h"
#include "worker/profile/types/readers.h"

namespace tabgen {
namespace {

// So many other numbers all end in 00 to 59 once in a thousand million times, unless they are
// round or lie close together.
constexpr size_t kLeastValues = 40;
constexpr size_t kLeastHours = 8;
constexpr size_t kLeastMinutes = 10;
constexpr size_t kLastQuarter = 45;

// Tools that count in floating point add `.0`.
constexpr std::string_view kFraction = ".0";

}  // namespace

Readings ReadClockNumbers(const Inquiry& inquiry) {
  const std::vector<CountedCell>& cells = inquiry.cells.present;
  if (cells.size() < kLeastValues) return {};
  const bool is_padded = std::ranges::any_of(cells, [](const CountedCell& cell) {
    return cell.text.size() >= 4 && cell.text.starts_with('0');
  });
  const std::string bare = is_padded ? "%R" : "%-R";
  std::array patterns = {bare, absl::StrCat(bare, kFraction)};
  if (cells.front().text.ends_with(kFraction)) std::swap(patterns[0], patterns[1]);

  std::bitset<25> hours;
  std::bitset<60> minutes;
  for (const CountedCell& cell : cells) {
    const std::optional<ScannedTime> time = ScanTime(cell.text, patterns[0], /*first_year=*/0);
    if (!time) return {};
    const int64_t minute = time->local_micros / kMicrosPerSecond / 60;
    hours.set(minute / 60);
    minutes.set(minute % 60);
  }
  if (hours.count() < kLeastHours || minutes.count() < kLeastMinutes ||
      (minutes >> kLastQuarter).none()) {
    return {};
  }
  Readings readings = Readings::Only(v1::COLUMN_TYPE_DATETIME);
  v1::TimeFormat& format = *readings.list.front().column.mutable_time_format();
  format.mutable_patterns()->Add(patterns.begin(), patterns.end());
  format.set_unit(v1::TIME_UNIT_MINUTE);
  format.set_time_of_day(true);
  return readings;
}

}  // namespace tabgen
