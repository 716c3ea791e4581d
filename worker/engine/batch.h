// Rows laid out for one forward pass.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "worker/engine/prefix_tree.h"
#include "worker/engine/sequences.h"

namespace tabgen {

struct Batch {
  // The batch of the given `rows` of `sequences`.
  Batch(const Sequences& sequences, std::span<const int64_t> rows, int64_t slot_count);

  PrefixTree tree;
  // Length of the longest row.
  int64_t length = 0;
  // [rows, length]: the node at each position. A short row is filled with node 0.
  std::vector<int32_t> row_nodes;
  // For each node, an index into `row_nodes` at which it stands.
  std::vector<int32_t> node_positions;

  // Every choice in the batch, grouped by slot: the node that predicts it, and its symbol.
  std::vector<int32_t> choice_nodes;
  std::vector<int32_t> choice_symbols;
  // The size of each slot's group.
  std::vector<int64_t> slot_choices;
};

}  // namespace tabgen
