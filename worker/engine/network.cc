#include "worker/engine/network.h"

#include <cmath>
#include <vector>

#include "worker/engine/compact_layers.h"
#include "worker/engine/token_layers.h"

namespace tabgen {
namespace {

// One of the targets' fields, for one slot after another.
std::vector<int32_t> Joined(const Batch& batch, std::vector<int32_t> Batch::Targets::* field) {
  std::vector<int32_t> all;
  for (const Batch::Targets& targets : batch.targets) {
    all.insert(all.end(), (targets.*field).begin(), (targets.*field).end());
  }
  return all;
}

// Leaves each row only its options, so that the loss is that of the masked decoder.
at::Tensor Masked(const at::Tensor& logits, std::span<const std::span<const int32_t>> options) {
  if (options.empty()) return logits;
  const at::Tensor mask = at::full(logits.sizes(), -INFINITY);
  auto entries = mask.accessor<float, 2>();
  for (int64_t row = 0; row < std::ssize(options); ++row) {
    for (const int32_t letter : options[row]) entries[row][letter] = 0;
  }
  return logits + mask.to(logits.device(), at::kFloat, /*non_blocking=*/true);
}

}  // namespace

Network::Network(const Architecture& architecture, const TensorMap& weights, Compute compute)
    : device_(DeviceOf(compute)),
      backbone_(architecture, weights, compute),
      layers_(MakeTokenLayers(weights)),
      hidden_scale_(Find(weights, kHiddenScale)),
      hidden_shift_(Find(weights, kHiddenShift)) {
  if (layers_ == nullptr) layers_ = MakeCompactLayers(weights);
}

NodeStates Network::Encode(const PrefixTree& tree, int32_t first, Attention& attention,
                           const Dropout& dropout, std::span<const int32_t> wanted) const {
  const NodeStates inputs = layers_->Embed(tree, first);
  const at::Tensor hidden =
      backbone_.Forward(inputs.vectors, tree, attention, dropout, wanted).to(at::kFloat);
  return {hidden_scale_.defined() ? at::addcmul(hidden_shift_, hidden, hidden_scale_) : hidden,
          wanted.empty() ? inputs.scores : inputs.scores.index_select(0, Indices(wanted, device_))};
}

NodeStates Network::EncodeTargets(const Batch& batch, const Dropout& dropout) const {
  BatchAttention attention(batch);
  const std::vector<int32_t> nodes = Joined(batch, &Batch::Targets::nodes);
  if (!nodes.empty() && AreFew(nodes.size(), batch.tree.size())) {
    return Encode(batch.tree, 0, attention, dropout, nodes);
  }
  return Encode(batch.tree, 0, attention, dropout).Select(Indices(nodes, device_));
}

at::Tensor Network::SlotLosses(const Batch& batch, const Dropout& dropout) const {
  std::vector<int64_t> sizes;
  sizes.reserve(batch.targets.size());
  for (const Batch::Targets& targets : batch.targets) sizes.push_back(std::ssize(targets.nodes));
  const NodeStates outputs = EncodeTargets(batch, dropout);
  const std::vector<at::Tensor> hidden = outputs.vectors.split_with_sizes(sizes);
  const std::vector<at::Tensor> scores = outputs.scores.split_with_sizes(sizes);
  const std::vector<at::Tensor> symbols =
      Indices(Joined(batch, &Batch::Targets::symbols), device_).split_with_sizes(sizes);
  std::vector<at::Tensor> losses;
  losses.reserve(sizes.size());
  for (int64_t slot = 0; slot < std::ssize(sizes); ++slot) {
    const NodeStates own = {hidden[slot], scores[slot]};
    const Batch::Targets& targets = batch.targets[slot];
    const at::Tensor sampled = layers_->SampledLoss(slot, own, symbols[slot], targets.rivals);
    losses.push_back(sampled.defined() ? sampled
                                       : at::cross_entropy_loss(
                                             Masked(layers_->Logits(slot, own), targets.options),
                                             symbols[slot], /*weight=*/{}, at::Reduction::Sum));
  }
  return at::stack(losses);
}

}  // namespace tabgen
