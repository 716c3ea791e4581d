// Finds what most of a column's cells do.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>

namespace tabgen {

// For a few different choices.
template <typename Choice>
class Votes {
 public:
  void Add(const Choice& choice, int64_t count = 1) {
    counts_[choice] += count;
    total_ += count;
  }

  // The least of those with most votes, or a default one if there are no votes.
  Choice winner() const { return counts_.empty() ? Choice() : Top()->first; }
  int64_t winning_count() const { return counts_.empty() ? 0 : Top()->second; }
  int64_t total() const { return total_; }

 private:
  auto Top() const {
    return std::ranges::max_element(counts_, {}, [](const auto& entry) { return entry.second; });
  }

  std::map<Choice, int64_t> counts_;
  int64_t total_ = 0;
};

}  // namespace tabgen
