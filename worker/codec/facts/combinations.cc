// Keeps a functional dependency's columns to the combinations of values that the input has. That
// holds the dependency in whichever order its columns are drawn.
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"

#include "worker/codec/facts/fact.h"

namespace tabgen {
namespace {

class Combinations final : public Fact {
 public:
  explicit Combinations(const FactParts& parts)
      : columns_(parts.stored.columns().begin(), parts.stored.columns().end()), next_values_(1) {
    int32_t node = 0;
    int depth = 0;
    for (const int32_t piece : parts.stored.combinations()) {
      const auto [child, added] = children_.try_emplace({node, piece}, next_values_.size());
      if (added) {
        next_values_[node].push_back(parts.codec(depth).OfPiece(piece));
        next_values_.emplace_back();
      }
      depth = (depth + 1) % parts.stored.columns_size();
      node = depth == 0 ? 0 : child->second;
    }
    for (Stretches& values : next_values_) values = Unite(std::move(values));
  }

  void Restrict(int32_t column, PartialRow row, Allowed& allowed) const override {
    int32_t node = 0;
    for (auto earlier = columns_.begin(); *earlier != column; ++earlier) {
      node = children_.at({node, row[*earlier].piece});
    }
    allowed.Intersect(next_values_[node]);
  }

 private:
  std::vector<int32_t> columns_;
  // A trie of the combinations, with its root at 0: (node, piece) leads to a child.
  absl::flat_hash_map<std::pair<int32_t, int32_t>, int32_t> children_;
  // For each node, the values that lead on from it.
  std::vector<Stretches> next_values_;
};

}  // namespace

std::unique_ptr<Fact> MakeCombinations(const FactParts& parts) {
  return std::make_unique<Combinations>(parts);
}

}  // namespace tabgen
