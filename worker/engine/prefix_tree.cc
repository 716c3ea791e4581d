#include "worker/engine/prefix_tree.h"

#include <algorithm>
#include <bit>

namespace tabgen {

int64_t PaddedLength(int64_t length) {
  // Sixteen lengths to each doubling waste 2% on average.
  const auto step = std::max<int64_t>(std::bit_floor(static_cast<uint64_t>(length)) / 16, 4);
  return (length + step - 1) / step * step;
}

int32_t PrefixTree::Add(Prefix prefix) {
  const auto [entry, added] =
      open_nodes_.try_emplace({prefix.parent, prefix.symbol, prefix.next_slot}, size());
  if (added) Append(prefix);
  return entry->second;
}

void PrefixTree::Seal(int32_t first) {
  const int64_t end = first + PaddedLength(size() - first);
  while (size() < end) Append(Prefix{});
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
