#include "worker/engine/small_network.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <string>

#include "worker/engine/compact_layers.h"
#include "worker/engine/kernels/row_sum.h"
#include "worker/engine/network.h"
#include "worker/engine/slot_expert.h"

namespace tabgen {
namespace {

using kernels::Shorts;

std::vector<float> Floats(const at::Tensor& tensor, at::IntArrayRef shape) {
  const at::Tensor dense = tensor.to(at::kFloat).expand(shape).contiguous();
  return {dense.const_data_ptr<float>(), dense.const_data_ptr<float>() + dense.numel()};
}

// x W + b.
struct Affine {
  static Affine Named(const TensorMap& weights, const std::string& name) {
    return {weights.at(name + ".weight").to(at::kFloat), weights.at(name + ".bias").to(at::kFloat)};
  }

  // `norm` has a gain in place of a matrix.
  Affine After(const Affine& norm) const {
    return {norm.weight.unsqueeze(1) * weight, bias + norm.bias.matmul(weight)};
  }

  kernels::ShortMatrix Shortened() const {
    const at::Tensor columns = weight.t();
    return {Floats(columns, columns.sizes()), Floats(bias, {columns.size(0)})};
  }

  at::Tensor weight;
  at::Tensor bias;
};

bool IsSmall(const Architecture& architecture, const TensorMap& weights) {
  const AttentionHeads heads = architecture.heads;
  const auto is_shared = [&](const LinearLayer& layer) {
    return weights.contains(layer.name + ".weight");
  };
  return architecture.activation == Activation::kRelu && !architecture.layout.positions.empty() &&
         architecture.head_width == Shorts::kEntries &&
         architecture.width == heads.queries * Shorts::kEntries &&
         architecture.width % kernels::kSumWidthMultiple == 0 &&
         architecture.mlp_width % Shorts::kEntries == 0 &&
         std::ranges::all_of(architecture.LinearLayers(), is_shared) &&
         weights.contains(kSlotEmbeddings) && !weights.contains(kHiddenScale);
}

// Scales the outputs [begin, end) of `qkv` so that no standardised input can make a head longer
// than kShortLength. Returns what a step is then worth.
double FitHeads(const Affine& qkv, int64_t begin, int64_t end) {
  const at::Tensor weight = qkv.weight.slice(1, begin, end);
  const at::Tensor bias = qkv.bias.slice(0, begin, end);
  const at::Tensor stretches =
      at::linalg_matrix_norm(weight.t().unflatten(0, {-1, Shorts::kEntries}), 2);
  const at::Tensor shifts = bias.view({-1, Shorts::kEntries}).norm(2, {1});
  const auto longest = (stretches * std::sqrt(weight.size(0)) + shifts).max().item<double>();
  const double unit = std::max(longest, 1e-6) / kernels::kShortLength;
  weight.div_(unit);
  bias.div_(unit);
  return unit;
}

SmallNetwork::Layer MakeLayer(const Architecture& architecture, const TensorMap& weights,
                              int64_t layer) {
  const CheckpointLayout& names = architecture.layout;
  const auto part = [&](const std::string& name) {
    return Affine::Named(weights, architecture.InLayer(layer, name));
  };
  const Affine qkv = part(names.qkv[0]).After(part(names.attention_norm));
  const int64_t keys = architecture.width;
  const int64_t values = keys + architecture.shape().key_value_width;
  const double score_unit =
      FitHeads(qkv, 0, keys) * FitHeads(qkv, keys, values) / std::sqrt(Shorts::kEntries);
  Affine attention_out = part(names.attention_out);
  attention_out.weight = attention_out.weight * FitHeads(qkv, values, qkv.bias.size(0));
  return {.qkv = qkv.Shortened(),
          .attention = {.heads = architecture.heads.queries,
                        .shares_keys = architecture.heads.key_values == 1,
                        .score_unit = static_cast<float>(score_unit)},
          .attention_out = attention_out.Shortened(),
          .mlp_in = part(names.mlp_in).After(part(names.mlp_norm)).Shortened(),
          .mlp_out = part(names.mlp_out).Shortened()};
}

// The parts' outputs side by side, as HeadSoftmax takes them.
Affine Joined(std::span<const Affine> parts) {
  std::vector<at::Tensor> weights;
  std::vector<at::Tensor> biases;
  for (const auto& [weight, bias] : parts) {
    const int64_t padding = -weight.size(1) & (kernels::kHeadPadding - 1);
    weights.push_back(at::constant_pad_nd(weight, {0, padding}));
    biases.push_back(at::constant_pad_nd(bias, {0, padding}, kernels::kNoLogit));
  }
  return {at::cat(weights, 1), at::cat(biases)};
}

// Does what SlotExpert::Logits does, with a number's features multiplied out.
SmallNetwork::Expert MakeExpert(const TensorMap& weights, int64_t slot, const Affine& final_norm,
                                float temperature) {
  const auto tensor = [&](const char* part) { return weights.at(SlotTensor(slot, part)); };
  const SlotExpert expert(weights, slot);
  const int64_t symbols = expert.symbol_count();
  const std::vector<float> embeddings =
      Floats(expert.Embeddings(), {symbols, final_norm.bias.size(0)});
  const Affine head = Affine{tensor("head"), tensor("head_bias")}.After(final_norm);
  if (!expert.points().defined()) {
    TORCH_CHECK(head.bias.size(0) == symbols, "a head is misshapen");
    return {embeddings, Joined({&head, 1}).Shortened(), {symbols, {}, 0, temperature}};
  }

  const at::Tensor features = tensor("features");
  const int64_t components = (head.bias.size(0) - features.size(1)) / 3;
  TORCH_CHECK(
      components > 0 && components <= kernels::kHeadPadding && expert.points().numel() <= symbols,
      "a mixture is misshapen");
  const std::vector sizes = {features.size(1), components, components, components};
  const std::vector<at::Tensor> w = head.weight.split_with_sizes(sizes, 1);
  const std::vector<at::Tensor> b = head.bias.split_with_sizes(sizes);
  const std::vector<Affine> parts = {{w[0].mm(features.t()), tensor("prior") + features.mv(b[0])},
                                     {w[1], b[1]},
                                     {w[2] * tensor("deviation"), b[2] * tensor("deviation")},
                                     {w[3], b[3]}};
  const std::vector<float> points = Floats(expert.points(), {expert.points().numel()});
  std::vector<float> scores = points;
  scores.resize(symbols);
  return {embeddings,
          Joined(parts).Shortened(),
          {symbols, points, components, temperature},
          scores,
          Floats(tensor("regression"), {weights.at(kSlotEmbeddings).size(0)})};
}

}  // namespace

std::shared_ptr<const SmallNetwork> MakeSmallNetwork(const Architecture& architecture,
                                                     const TensorMap& weights, double temperature) {
  if (!kernels::HasShortProducts() || !IsSmall(architecture, weights)) return nullptr;
  const int64_t width = architecture.width;
  const int64_t slots = weights.at(kSlotEmbeddings).size(0);
  SmallNetwork network = {.width = width,
                          .epsilon = static_cast<float>(architecture.epsilon),
                          .positions = Floats(weights.at(architecture.layout.positions + ".weight"),
                                              {architecture.context, width}),
                          .slot_embeddings = Floats(weights.at(kSlotEmbeddings), {slots, width}),
                          .score_embeddings = Floats(weights.at(kScoreEmbeddings), {slots, width})};
  for (int64_t layer = 0; layer < architecture.layers; ++layer) {
    network.layers.push_back(MakeLayer(architecture, weights, layer));
  }
  const Affine final_norm = Affine::Named(weights, architecture.layout.final_norm);
  for (int64_t slot = 0; slot < slots; ++slot) {
    network.experts.push_back(
        MakeExpert(weights, slot, final_norm, static_cast<float>(temperature)));
  }
  return std::make_shared<const SmallNetwork>(std::move(network));
}

}  // namespace tabgen
