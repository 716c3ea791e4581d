#include "worker/profile/types/utc_offsets.h"

#include <algorithm>
#include <numeric>

#include "core/time_format.h"

namespace tabgen {
namespace {

constexpr int64_t kLeastRows = 5;
constexpr int64_t kSecondsPerHour = 3600;
constexpr int64_t kSecondsPerSeason = 120 * kSecondsPerDay;

// When the offset changes, which is after `before` and by `after`. Clocks are mostly put forward
// or back on a Sunday at two in the morning, standard time.
int64_t ChangeBetween(int64_t before, int64_t after, int32_t standard_offset) {
  const int64_t middle = std::midpoint(after, before);
  const int64_t day = FloorDivide(middle, kSecondsPerDay) + 3;
  const int64_t sunday = day - (WeekdayOf(day * kMicrosPerDay) + 1) % 7;
  for (const int64_t second : {sunday * kSecondsPerDay + 2 * kSecondsPerHour - standard_offset,
                               after - after % kSecondsPerHour}) {
    if (second > before && second <= after) return second;
  }
  return middle;
}

}  // namespace

void OffsetSurvey::Add(const ScannedTime& time, int64_t rows) {
  const size_t index =
      std::ranges::find(offsets_, time.offset_text, &Offset::text) - offsets_.begin();
  if (index == offsets_.size()) offsets_.push_back({time.offset_text, time.offset_seconds});
  offsets_[index].rows += rows;
  uses_.push_back({FloorDivide(time.local_micros, kMicrosPerSecond) - time.offset_seconds, index});
}

void OffsetSurvey::SetOffsets(v1::TimeFormat& format) {
  if (offsets_.empty()) return;
  const auto commonest = std::ranges::max_element(offsets_, {}, &Offset::rows);
  std::vector<size_t> kept;
  int64_t rows = 0;
  for (size_t i = 0; i < offsets_.size(); ++i) {
    if (offsets_[i].rows < kLeastRows && &offsets_[i] != &*commonest) offsets_[i].rows = 0;
    if (offsets_[i].rows > 0) kept.push_back(i);
    rows += offsets_[i].rows;
  }
  if (kept.size() == 1) {
    Append(kept.front(), format);
  } else if (!SetSeasons(format)) {
    format.clear_offsets();
    format.set_mixed_offsets(true);
    for (int64_t so_far = 0; const size_t i : kept) {
      so_far += offsets_[i].rows;
      Append(i, format).set_cumulative_share(static_cast<double>(so_far) /
                                             static_cast<double>(rows));
    }
  }
}

bool OffsetSurvey::SetSeasons(v1::TimeFormat& format) {
  std::erase_if(uses_, [&](const Use& use) { return offsets_[use.offset].rows == 0; });
  std::ranges::stable_sort(uses_, {}, &Use::second);
  Append(uses_.front().offset, format);
  for (size_t i = 1; i < uses_.size(); ++i) {
    const Use before = uses_[i - 1];
    const Use after = uses_[i];
    if (before.offset == after.offset) continue;
    const int32_t standard =
        std::min(offsets_[before.offset].seconds, offsets_[after.offset].seconds);
    Append(after.offset, format).set_begin(ChangeBetween(before.second, after.second, standard));
    // Three changes in a row take longer than a summer or a winter.
    const int last = format.offsets_size() - 1;
    if (last >= 3 && after.second - format.offsets(last - 2).begin() < kSecondsPerSeason)
      return false;
  }
  return true;
}

v1::UtcOffset& OffsetSurvey::Append(size_t offset, v1::TimeFormat& format) const {
  v1::UtcOffset& added = *format.add_offsets();
  added.set_text(offsets_[offset].text);
  added.set_seconds(offsets_[offset].seconds);
  return added;
}

}  // namespace tabgen
