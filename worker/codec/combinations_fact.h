// Keeps a functional dependency's columns to the combinations of values that the input has. That
// holds the dependency in whichever order its columns are drawn.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"

#include "worker/codec/fact.h"

namespace tabgen {

class CombinationsFact final : public Fact {
 public:
  // The stored fact's columns are in generation order.
  CombinationsFact(const v1::StoredFact& stored, std::span<const ColumnCodec> codecs);

  void Restrict(int32_t column, std::span<const Cell> row, Allowed& allowed) const override;

 private:
  std::vector<int32_t> columns_;
  // A trie of the combinations, with its root at 0: (node, piece) leads to a child.
  absl::flat_hash_map<std::pair<int32_t, int32_t>, int32_t> children_;
  // For each node, the values that lead on from it.
  std::vector<std::vector<Stretch>> next_values_;
};

}  // namespace tabgen
