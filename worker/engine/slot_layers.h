// The two ends of a network, which an encoding decides: how choices go in, and predictions come
// out.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "ATen/ATen.h"
#include "absl/strings/str_cat.h"

#include "worker/engine/prefix_tree.h"
#include "worker/engine/rivals.h"

namespace tabgen {

// The name of a tensor that belongs to one slot.
inline std::string SlotTensor(int64_t slot, std::string_view part) {
  return absl::StrCat("slot.", slot, ".", part);
}

// What is known of some nodes, in fp32.
struct NodeStates {
  NodeStates Select(const at::Tensor& nodes) const {
    return {vectors.index_select(0, nodes), scores.index_select(0, nodes)};
  }

  // [nodes, width]: the backbone's inputs, or its outputs.
  at::Tensor vectors;
  // [nodes, slots]: the normal score of each slot's latest number in the prefix, or 0. A text
  // encoding has no scores, and so no columns here.
  at::Tensor scores;
};

// Thread-safe.
class SlotLayers {
 public:
  virtual ~SlotLayers() = default;

  virtual int64_t slot_count() const = 0;
  // In a text encoding, a slot's symbols are the letters of its TokenTrie.
  virtual int64_t SymbolCount(int64_t slot) const = 0;

  // The inputs of the tree's nodes from `first` on.
  virtual NodeStates Embed(const PrefixTree& tree, int32_t first) const = 0;
  // [nodes, symbols].
  virtual at::Tensor Logits(int64_t slot, const NodeStates& outputs) const = 0;
  // The summed loss of the right `symbols`, estimated from their `rivals`. Undefined if there are
  // none, or the layers have no use for them.
  virtual at::Tensor SampledLoss(int64_t /*slot*/, const NodeStates& /*outputs*/,
                                 const at::Tensor& /*symbols*/, const Rivals& /*rivals*/) const {
    return {};
  }
};

}  // namespace tabgen
