#include "worker/engine/network.h"

#include <algorithm>
#include <iterator>

#include "worker/engine/small_product.h"

namespace tabgen {

Network::Network(const Architecture& architecture, const TensorMap& weights, Compute compute)
    : device_(DeviceOf(compute)),
      backbone_(architecture.Build(weights, compute)),
      slot_embeddings_(weights.at(kSlotEmbeddings)),
      score_embeddings_(weights.at(kScoreEmbeddings)),
      hidden_scale_(Find(weights, kHiddenScale)),
      hidden_shift_(Find(weights, kHiddenShift)) {
  for (int64_t slot = 0; slot < slot_embeddings_.size(0); ++slot) {
    const SlotExpert& expert = experts_.emplace_back(weights, slot);
    first_symbols_.push_back(static_cast<int32_t>(symbol_scores_.size()));
    if (expert.points().defined()) {
      const at::Tensor points = expert.points().cpu();
      std::copy_n(points.const_data_ptr<float>(), points.numel(),
                  std::back_inserter(symbol_scores_));
    }
    symbol_scores_.resize(first_symbols_.back() + expert.symbol_count());
  }
  if (!slot_embeddings_.requires_grad()) frozen_embeddings_ = SymbolEmbeddings();
}

at::Tensor Network::SymbolEmbeddings() const {
  if (frozen_embeddings_.defined()) return frozen_embeddings_;
  std::vector<at::Tensor> parts = {slot_embeddings_.new_zeros({1, slot_embeddings_.size(1)})};
  for (const SlotExpert& expert : experts_) parts.push_back(expert.Embeddings());
  return at::cat(parts);
}

int32_t Network::InputOf(const PrefixTree& tree, int32_t node) const {
  const int32_t parent = tree.parents()[node];
  if (parent == Prefix::kNoParent) return 0;
  return first_symbols_[tree.next_slots()[parent]] + tree.symbols()[node];
}

at::Tensor Network::Scores(const PrefixTree& tree, int32_t first) const {
  const at::Tensor scores = at::zeros({tree.size() - first, slot_count()});
  auto* const all = scores.data_ptr<float>();
  for (int32_t node = first; node < tree.size(); ++node) {
    float* row = all + (node - first) * slot_count();
    // A parent among these nodes has done most of the walk already.
    const int32_t parent = tree.parents()[node];
    if (parent >= first) std::copy_n(all + (parent - first) * slot_count(), slot_count(), row);
    for (int32_t step = node; tree.parents()[step] != Prefix::kNoParent;
         step = tree.parents()[step]) {
      row[tree.next_slots()[tree.parents()[step]]] += symbol_scores_[InputOf(tree, step)];
      if (parent >= first) break;
    }
  }
  return scores.to(device_, at::kFloat, /*non_blocking=*/true);
}

Encoding Network::Encode(const PrefixTree& tree, int32_t first, Attention& attention) const {
  std::vector<int32_t> symbols(tree.size() - first);
  for (int32_t node = first; node < tree.size(); ++node)
    symbols[node - first] = InputOf(tree, node);
  const auto of_new_nodes = [&](std::span<const int32_t> values) {
    return Indices(values.subspan(first), device_);
  };
  const at::Tensor scores = Scores(tree, first);
  at::Tensor inputs = SymbolEmbeddings().index_select(0, Indices(symbols, device_));
  inputs.add_(slot_embeddings_.index_select(0, of_new_nodes(tree.next_slots())));
  inputs = AddSmallProduct(inputs, scores, score_embeddings_);
  const at::Tensor hidden =
      backbone_->Forward(inputs, of_new_nodes(tree.depths()), attention).to(at::kFloat);
  return {hidden_scale_.defined() ? at::addcmul(hidden_shift_, hidden, hidden_scale_) : hidden,
          scores};
}

at::Tensor Network::SlotLosses(const Batch& batch) const {
  BatchAttention attention(batch);
  const Encoding choices =
      Encode(batch.tree, 0, attention).Select(Indices(batch.choice_nodes, device_));
  const std::vector<at::Tensor> hidden = choices.hidden.split_with_sizes(batch.slot_choices);
  const std::vector<at::Tensor> scores = choices.scores.split_with_sizes(batch.slot_choices);
  const std::vector<at::Tensor> symbols =
      Indices(batch.choice_symbols, device_).split_with_sizes(batch.slot_choices);
  std::vector<at::Tensor> losses;
  losses.reserve(experts_.size());
  for (int64_t slot = 0; slot < slot_count(); ++slot) {
    losses.push_back(at::cross_entropy_loss(experts_[slot].Logits(hidden[slot], scores[slot]),
                                            symbols[slot],
                                            /*weight=*/{}, at::Reduction::Sum));
  }
  return at::stack(losses);
}

}  // namespace tabgen
