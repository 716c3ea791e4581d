// A decoder's nodes, of which the likely ones outlast a block of rows.
//
// Every block begins with much the same prefixes. Keeping their keys, values and predictions saves
// a fifth to a third of a long sample's nodes.
#pragma once

#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"

#include "worker/engine/prefix_tree.h"

namespace tabgen {

// Not thread-safe.
class PrefixPool {
 public:
  struct Node {
    Prefix prefix;
    int32_t depth = 0;
    // The model's chance of the prefix if the node is kept, and otherwise 0.
    float chance = 0;
    // Set by `Predicted`.
    std::span<const float> probabilities;
  };

  // `node_bytes` is what the decoder holds for each node.
  explicit PrefixPool(int64_t node_bytes) : node_bytes_(node_bytes) {}

  // All nodes' numbers are below this.
  int32_t size() const { return static_cast<int32_t>(nodes_.size()); }
  const Node& operator[](int32_t node) const { return nodes_[node]; }

  // Begins a step, within which equal prefixes get one node.
  void BeginStep();
  int32_t Add(Prefix prefix);
  // The step's nodes that are not predicted yet. They may be reordered.
  std::span<int32_t> new_nodes() { return new_nodes_; }
  // Unless the node is kept, `probabilities` must last until the next step.
  void Predicted(int32_t node, std::span<const float> probabilities);

  // Frees the nodes that are not kept.
  void Reset() { next_ = 0; }

 private:
  using Nodes = absl::flat_hash_map<std::tuple<int32_t, int32_t, int32_t>, int32_t>;

  int32_t NewNode(Prefix prefix, float chance);

  int64_t node_bytes_;
  std::vector<Node> nodes_;
  // All before this are in use, and of the others those that are kept.
  int32_t next_ = 0;
  Nodes kept_;
  std::vector<std::vector<float>> kept_probabilities_;
  int64_t kept_bytes_ = 0;
  Nodes of_step_;
  std::vector<int32_t> new_nodes_;
};

}  // namespace tabgen
