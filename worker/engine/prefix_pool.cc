#include "worker/engine/prefix_pool.h"

namespace tabgen {
namespace {

// A rarer prefix would hardly come again before a thread has made its share of a sample.
constexpr float kLeastKeptChance = 1.0F / 32768;
constexpr int64_t kMostKeptBytes = 32 << 20;

}  // namespace

void PrefixPool::BeginStep() {
  of_step_.erase(of_step_.begin(), of_step_.end());
  new_nodes_.clear();
  // Steps of 2^k nodes would put all of a row's keys into one set of the processor's cache.
  if (next_++ == size()) nodes_.emplace_back();
}

int32_t PrefixPool::Add(Prefix prefix) {
  float chance = 1;
  if (prefix.parent != Prefix::kNoParent) {
    const Node& parent = nodes_[prefix.parent];
    chance = parent.chance == 0 ? 0 : parent.chance * parent.probabilities[prefix.symbol];
  }
  const std::tuple key = {prefix.parent, prefix.symbol, prefix.next_slot};
  const bool is_likely = chance >= kLeastKeptChance;
  if (is_likely) {
    if (const auto found = kept_.find(key); found != kept_.end()) return found->second;
  }
  const bool keeps = is_likely && kept_bytes_ < kMostKeptBytes;
  const auto [entry, is_new] = (keeps ? kept_ : of_step_).try_emplace(key);
  if (is_new) entry->second = NewNode(prefix, keeps ? chance : 0);
  return entry->second;
}

int32_t PrefixPool::NewNode(Prefix prefix, float chance) {
  while (next_ < size() && nodes_[next_].chance > 0) ++next_;
  if (next_ == size()) nodes_.emplace_back();
  const int32_t depth = prefix.parent == Prefix::kNoParent ? 0 : nodes_[prefix.parent].depth + 1;
  nodes_[next_] = {prefix, depth, chance};
  return new_nodes_.emplace_back(next_++);
}

void PrefixPool::Predicted(int32_t node, std::span<const float> probabilities) {
  if (nodes_[node].chance > 0) {
    kept_bytes_ += node_bytes_ + static_cast<int64_t>(probabilities.size_bytes());
    probabilities = kept_probabilities_.emplace_back(probabilities.begin(), probabilities.end());
  }
  nodes_[node].probabilities = probabilities;
}

}  // namespace tabgen
