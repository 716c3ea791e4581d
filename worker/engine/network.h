// The whole model: embeddings, a backbone, and heads.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "ATen/ATen.h"

#include "worker/engine/attention.h"
#include "worker/engine/backbone.h"
#include "worker/engine/batch.h"
#include "worker/engine/compute.h"
#include "worker/engine/prefix_tree.h"
#include "worker/engine/slot_layers.h"
#include "worker/engine/tensors.h"

namespace tabgen {

// [width] each, optional: an affine map between the backbone and the heads.
inline constexpr auto kHiddenScale = "hidden.scale";
inline constexpr auto kHiddenShift = "hidden.shift";

// Whether to name the outputs that are wanted before a pass, or to select them after it. The former
// pays in a text encoding, where most tokens are forced.
inline bool AreFew(size_t wanted, int64_t nodes) {
  return 2 * static_cast<int64_t>(wanted) < nodes;
}

// Thread-safe.
class Network {
 public:
  // `weights` are on the compute device. The network shares those that are being trained.
  Network(const Architecture& architecture, const TensorMap& weights, Compute compute);

  const SlotLayers& layers() const { return *layers_; }

  // Runs the backbone on the tree's nodes from `first` on. `wanted` is as for the backbone.
  NodeStates Encode(const PrefixTree& tree, int32_t first, Attention& attention,
                    const Dropout& dropout = {}, std::span<const int32_t> wanted = {}) const;

  // The outputs for the batch's targets, one slot's after another.
  NodeStates EncodeTargets(const Batch& batch, const Dropout& dropout = {}) const;

  // [slots]: the negative log likelihood of the batch's targets, summed for each slot.
  at::Tensor SlotLosses(const Batch& batch, const Dropout& dropout = {}) const;

 private:
  at::Device device_;
  Backbone backbone_;
  std::unique_ptr<SlotLayers> layers_;
  at::Tensor hidden_scale_;
  at::Tensor hidden_shift_;
};

}  // namespace tabgen
