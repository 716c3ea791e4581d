#include "worker/codec/combinations_fact.h"

#include <algorithm>

namespace tabgen {

CombinationsFact::CombinationsFact(const v1::StoredFact& stored,
                                   std::span<const ColumnCodec> codecs)
    : columns_(stored.columns().begin(), stored.columns().end()), next_values_(1) {
  int32_t node = 0;
  size_t depth = 0;
  for (const int32_t piece : stored.combinations().pieces()) {
    const auto [child, added] = children_.try_emplace({node, piece}, next_values_.size());
    if (added) {
      next_values_[node].push_back(codecs[columns_[depth]].OfPiece(piece));
      next_values_.emplace_back();
    }
    depth = (depth + 1) % columns_.size();
    node = depth == 0 ? 0 : child->second;
  }
  for (std::vector<Stretch>& values : next_values_) std::ranges::sort(values, {}, &Stretch::begin);
}

void CombinationsFact::Restrict(int32_t column, std::span<const Cell> row, Allowed& allowed) const {
  if (column == columns_.front()) return;  // Each of its values begins some combination.
  int32_t node = 0;
  for (auto earlier = columns_.begin(); *earlier != column; ++earlier) {
    node = children_.at({node, row[*earlier].piece});
  }
  allowed.Intersect(next_values_[node]);
}

}  // namespace tabgen
