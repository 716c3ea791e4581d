// The transformer between the embeddings and the heads.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "ATen/ATen.h"

#include "worker/engine/architecture.h"
#include "worker/engine/attention.h"
#include "worker/engine/compute.h"
#include "worker/engine/layer_norm.h"
#include "worker/engine/linear.h"
#include "worker/engine/prefix_tree.h"
#include "worker/engine/routed_linear.h"
#include "worker/engine/tensors.h"

namespace tabgen {

// Thread-safe.
class Backbone {
 public:
  // The backbone shares the tensors that are being trained.
  Backbone(const Architecture& architecture, const TensorMap& weights, Compute compute);

  // Maps the `inputs` [nodes, width] of the tree's last nodes to hidden states [nodes, width]. If
  // any are `wanted`, by their places among the inputs, the result has only those. The others then
  // give the last layer no more than their keys and values.
  at::Tensor Forward(const at::Tensor& inputs, const PrefixTree& tree, Attention& attention,
                     const Dropout& dropout = {}, std::span<const int32_t> wanted = {}) const;

 private:
  struct Block {
    LayerNorm attention_norm;
    std::vector<RoutedLinear> qkv;
    RoutedLinear attention_out;
    LayerNorm mlp_norm;
    std::optional<RoutedLinear> mlp_gate;
    RoutedLinear mlp_in;
    RoutedLinear mlp_out;
  };

  Architecture architecture_;
  at::ScalarType type_;
  // [context, width] if positions are learned, and otherwise [rotated pairs].
  at::Tensor positions_;
  at::Tensor frequencies_;
  std::vector<Block> blocks_;
  LayerNorm final_norm_;
};

}  // namespace tabgen
