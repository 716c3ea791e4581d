// The whole model: embeddings, a backbone, and heads.
#pragma once

#include <cstdint>
#include <memory>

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

// Thread-safe.
class Network {
 public:
  // `weights` are on the compute device. The network shares those that are being trained.
  Network(const Architecture& architecture, const TensorMap& weights, Compute compute);

  const SlotLayers& layers() const { return *layers_; }

  // Runs the backbone on the tree's nodes from `first` on.
  NodeStates Encode(const PrefixTree& tree, int32_t first, Attention& attention,
                    const Dropout& dropout = {}) const;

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
