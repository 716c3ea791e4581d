#include "worker/engine/prefix_tree.h"

#include <algorithm>
#include <bit>

namespace tabgen {

int32_t PrefixTree::Add(Prefix prefix) {
  const auto [entry, added] = open_nodes_.try_emplace({prefix.parent, prefix.symbol}, size());
  if (added) Append(prefix);
  return entry->second;
}

void PrefixTree::Seal(int32_t first) {
  // Sixteen lengths to each doubling waste 2% on average.
  const auto length = static_cast<uint32_t>(size() - first);
  const uint32_t step = std::max(std::bit_floor(length) / 16, 4U);
  for (uint32_t padded = length; padded % step != 0; ++padded) Append(Prefix{});
  open_nodes_.erase(open_nodes_.begin(), open_nodes_.end());
}

void PrefixTree::Clear() {
  for (auto* field : {&parents_, &depths_, &symbols_, &next_slots_}) field->clear();
  open_nodes_.clear();
}

void PrefixTree::Append(Prefix prefix) {
  depths_.push_back(prefix.parent == Prefix::kNoParent ? 0 : depths_[prefix.parent] + 1);
  parents_.push_back(prefix.parent);
  symbols_.push_back(prefix.symbol);
  next_slots_.push_back(prefix.next_slot);
}

}  // namespace tabgen
