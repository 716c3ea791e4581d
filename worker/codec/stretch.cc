#include "worker/codec/stretch.h"

#include <algorithm>

namespace tabgen {

void Allowed::Intersect(std::span<const Stretch> others) {
  scratch_.clear();
  auto mine = stretches_.begin();
  auto other = others.begin();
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
