#include "worker/engine/backbone.h"

#include <utility>

namespace tabgen {
namespace {

at::Tensor Activate(Activation activation, const at::Tensor& x) {
  switch (activation) {
    case Activation::kGelu:
      return at::gelu(x);
    case Activation::kGeluTanh:
      return at::gelu(x, "tanh");
    case Activation::kRelu:
      return x.relu_();
    case Activation::kSilu:
      return at::silu(x);
  }
  return x;
}

// Rotary positions: turns pairs of each query's and each key's units by angles that grow with the
// position. A pair's units lie half of the rotated ones apart.
class Rotation {
 public:
  Rotation(const at::Tensor& positions, const at::Tensor& frequencies, at::ScalarType type) {
    const at::Tensor angles = at::outer(positions, frequencies).unsqueeze(1);  // [nodes, 1, pairs]
    cosines_ = angles.cos().to(type);
    sines_ = angles.sin().to(type);
  }

  at::Tensor operator()(const at::Tensor& qkv, AttentionHeads heads) const {
    const int64_t turned = heads.queries + heads.key_values;
    const auto by_head = qkv.unflatten(1, {turned + heads.key_values, -1})
                             .split_with_sizes({turned, heads.key_values}, 1);
    const int64_t pairs = sines_.size(2);
    const auto units =
        by_head[0].split_with_sizes({pairs, pairs, by_head[0].size(2) - 2 * pairs}, 2);
    const at::Tensor rotated =
        at::cat({at::addcmul(units[0] * cosines_, units[1], sines_, -1),
                 at::addcmul(units[1] * cosines_, units[0], sines_), units[2]},
                2);
    return at::cat({rotated, by_head[1]}, 1).flatten(1);
  }

 private:
  at::Tensor cosines_;
  at::Tensor sines_;
};

}  // namespace

Backbone::Backbone(const Architecture& architecture, const TensorMap& weights, Compute compute)
    : architecture_(architecture),
      type_(TypeOf(compute)),
      positions_(Find(weights, architecture.layout.positions + ".weight")),
      frequencies_(at::tensor(architecture.rotary_frequencies).to(DeviceOf(compute))),
      final_norm_(weights, architecture.layout.final_norm, architecture.epsilon) {
  const CheckpointLayout& names = architecture.layout;
  for (int64_t i = 0; i < architecture.layers; ++i) {
    const auto norm = [&](const std::string& part) {
      return LayerNorm(weights, architecture.InLayer(i, part), architecture.epsilon);
    };
    const auto linear = [&](const std::string& part) {
      return RoutedLinear(weights, architecture.InLayer(i, part), compute);
    };
    Block& block = blocks_.emplace_back(Block{.attention_norm = norm(names.attention_norm),
                                              .attention_out = linear(names.attention_out),
                                              .mlp_norm = norm(names.mlp_norm),
                                              .mlp_in = linear(names.mlp_in),
                                              .mlp_out = linear(names.mlp_out)});
    for (const std::string& part : names.qkv) block.qkv.push_back(linear(part));
    if (!names.mlp_gate.empty()) block.mlp_gate = linear(names.mlp_gate);
  }
}

at::Tensor Backbone::Forward(const at::Tensor& inputs, const PrefixTree& tree, Attention& attention,
                             const Dropout& dropout, std::span<const int32_t> wanted) const {
  const int64_t nodes = inputs.size(0);
  const at::Tensor depths = Indices(std::span(tree.depths()).last(nodes), inputs.device());
  const std::span<const int32_t> slots = std::span(tree.next_slots()).last(nodes);
  Routes routes({slots.begin(), slots.end()});
  const auto apply = [&](const RoutedLinear& layer, const at::Tensor& x) {
    return layer(x, routes, dropout);
  };
  std::optional<Rotation> rotation;
  if (frequencies_.numel() > 0) rotation.emplace(depths, frequencies_, type_);

  const auto attend = [&](int64_t layer, const at::Tensor& x) {
    std::vector<at::Tensor> parts;
    parts.reserve(blocks_[layer].qkv.size());
    for (const RoutedLinear& part : blocks_[layer].qkv) parts.push_back(apply(part, x));
    at::Tensor qkv = parts.size() == 1 ? parts[0] : at::cat(parts, 1);
    if (rotation) qkv = (*rotation)(qkv, architecture_.heads);
    return attention.Attend(layer, qkv, architecture_.heads);
  };
  const auto mlp = [&](const Block& block, const at::Tensor& x) {
    const Activation activation = architecture_.activation;
    const at::Tensor inner = apply(block.mlp_in, x);  // [nodes, MLP width]
    return apply(block.mlp_out, block.mlp_gate
                                    ? Activate(activation, apply(*block.mlp_gate, x)) * inner
                                    : Activate(activation, inner));
  };

  at::Tensor x = inputs;  // [nodes, width]
  // A sampled row's lists can make it longer than any that was trained on.
  if (positions_.defined()) {
    x = x + positions_.index_select(0, depths.clamp_max(architecture_.context - 1));
  }
  x = x.to(type_);
  for (int64_t i = 0; i < architecture_.layers; ++i) {
    const Block& block = blocks_[i];
    at::Tensor heads = attend(i, block.attention_norm(x));
    if (i + 1 == architecture_.layers && !wanted.empty()) {
      std::vector<int32_t> kept(wanted.begin(), wanted.end());
      kept.resize(PaddedLength(std::ssize(kept)));
      const at::Tensor places = Indices(kept, x.device());
      x = x.index_select(0, places);
      heads = heads.index_select(0, places);
      for (int32_t& place : kept) place = slots[place];
      routes = Routes(std::move(kept));
    }
    const at::Tensor attended = apply(block.attention_out, heads).add_(x);
    x = mlp(block, block.mlp_norm(architecture_.parallel_residual ? x : attended)).add_(attended);
  }
  return final_norm_(wanted.empty() ? x : x.slice(0, 0, std::ssize(wanted)));
}

}  // namespace tabgen
