// The whole model: embeddings, a backbone, and a head for each slot.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "ATen/ATen.h"

#include "worker/engine/attention.h"
#include "worker/engine/backbone.h"
#include "worker/engine/batch.h"
#include "worker/engine/compute.h"
#include "worker/engine/prefix_tree.h"
#include "worker/engine/slot_expert.h"
#include "worker/engine/tensors.h"

namespace tabgen {

// [slots, width]: added to the input of each node that is to predict the slot.
inline constexpr auto kSlotEmbeddings = "slots.embedding";
// [slots, width]: added to the input of each later node, times the slot's score. A layer then has
// all of a row's numbers at hand without spending attention on them.
inline constexpr auto kScoreEmbeddings = "scores.embedding";
// [width] each, optional: an affine map between the backbone and the heads.
inline constexpr auto kHiddenScale = "hidden.scale";
inline constexpr auto kHiddenShift = "hidden.shift";

// What the heads know of some nodes, in fp32.
struct Encoding {
  Encoding Select(const at::Tensor& nodes) const {
    return {hidden.index_select(0, nodes), scores.index_select(0, nodes)};
  }

  // [nodes, width].
  at::Tensor hidden;
  // [nodes, slots]: the normal score of each number in the prefix, and 0 for the other slots.
  at::Tensor scores;
};

// Thread-safe.
class Network {
 public:
  // `weights` are on the compute device. The network shares those that are being trained.
  Network(const Architecture& architecture, const TensorMap& weights, Compute compute);

  int64_t slot_count() const { return std::ssize(experts_); }
  const SlotExpert& expert(int64_t slot) const { return experts_[slot]; }

  // Runs the backbone on the tree's nodes from `first` on.
  Encoding Encode(const PrefixTree& tree, int32_t first, Attention& attention) const;

  // [slots]: the negative log likelihood of the batch's choices, summed for each slot.
  at::Tensor SlotLosses(const Batch& batch) const;

 private:
  // [1 + all symbols, width]. Row 0 is the input of an empty prefix.
  at::Tensor SymbolEmbeddings() const;

  // The row of SymbolEmbeddings() that is a node's input.
  int32_t InputOf(const PrefixTree& tree, int32_t node) const;
  at::Tensor Scores(const PrefixTree& tree, int32_t first) const;

  at::Device device_;
  std::unique_ptr<Backbone> backbone_;
  std::vector<SlotExpert> experts_;
  // Where each slot's symbols begin in SymbolEmbeddings().
  std::vector<int32_t> first_symbols_;
  // For each row of SymbolEmbeddings().
  std::vector<float> symbol_scores_ = {0};
  at::Tensor slot_embeddings_;
  at::Tensor score_embeddings_;
  at::Tensor hidden_scale_;
  at::Tensor hidden_shift_;
  // SymbolEmbeddings(), if they never change.
  at::Tensor frozen_embeddings_;
};

}  // namespace tabgen
