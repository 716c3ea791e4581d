#include "worker/codec/stretch.h"

#include <algorithm>
#include <utility>

namespace tabgen {
namespace {

bool Meets(std::span<const Stretch> sorted, Stretch other) {
  const auto next = std::ranges::upper_bound(sorted, other.begin, {}, &Stretch::end);
  return next != sorted.end() && next->begin < other.end;
}

}  // namespace

Stretches Unite(Stretches stretches) {
  std::erase_if(stretches, [](Stretch stretch) { return stretch.length() <= 0; });
  std::ranges::sort(stretches, {}, &Stretch::begin);
  Stretches merged;
  for (const Stretch stretch : stretches) {
    if (merged.empty() || stretch.begin > merged.back().end) {
      merged.push_back(stretch);
    } else {
      merged.back().end = std::max(merged.back().end, stretch.end);
    }
  }
  return merged;
}

Stretches Complement(std::span<const Stretch> stretches, Stretch whole) {
  Stretches gaps = {whole};
  for (const Stretch stretch : stretches) {
    gaps.back().end = stretch.begin;
    gaps.push_back({stretch.end, whole.end});
  }
  return Unite(std::move(gaps));
}

bool Allowed::Overlaps(Stretch other) const { return Meets(stretches_, other); }

bool Allowed::Overlaps(std::span<const Stretch> others) const {
  return std::ranges::any_of(stretches_, [&](Stretch mine) { return Meets(others, mine); });
}

void Allowed::Intersect(std::span<const Stretch> others) {
  scratch_.clear();
  auto mine = stretches_.begin();
  // A calendar's stretches run to thousands, of which few may be in reach.
  auto other = mine == stretches_.end()
                   ? others.end()
                   : std::ranges::upper_bound(others, mine->begin, {}, &Stretch::end);
  while (mine != stretches_.end() && other != others.end()) {
    const Stretch common = {std::max(mine->begin, other->begin), std::min(mine->end, other->end)};
    if (common.length() > 0) scratch_.push_back(common);
    if (mine->end < other->end) {
      ++mine;
    } else {
      ++other;
    }
  }
  stretches_.swap(scratch_);
}

}  // namespace tabgen
