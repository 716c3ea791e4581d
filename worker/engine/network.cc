#include "worker/engine/network.h"

namespace tabgen {

Network::Network(const Architecture& architecture, const TensorMap& weights, Compute compute)
    : device_(DeviceOf(compute)),
      backbone_(architecture.Build(weights, compute)),
      slot_embeddings_(weights.at(kSlotEmbeddings)),
      hidden_scale_(Find(weights, kHiddenScale)),
      hidden_shift_(Find(weights, kHiddenShift)) {
  int64_t symbols = 1;
  for (int64_t slot = 0; slot < slot_embeddings_.size(0); ++slot) {
    first_symbols_.push_back(static_cast<int32_t>(symbols));
    symbols += experts_.emplace_back(weights, slot).symbol_count();
  }
  if (!slot_embeddings_.requires_grad()) frozen_embeddings_ = SymbolEmbeddings();
}

at::Tensor Network::SymbolEmbeddings() const {
  if (frozen_embeddings_.defined()) return frozen_embeddings_;
  std::vector<at::Tensor> parts = {slot_embeddings_.new_zeros({1, slot_embeddings_.size(1)})};
  for (const SlotExpert& expert : experts_) parts.push_back(expert.Embeddings());
  return at::cat(parts);
}

at::Tensor Network::Hidden(const PrefixTree& tree, int32_t first, Attention& attention) const {
  std::vector<int32_t> symbols(tree.size() - first);
  for (int32_t node = first; node < tree.size(); ++node) {
    if (const int32_t parent = tree.parents()[node]; parent != Prefix::kNoParent) {
      symbols[node - first] = first_symbols_[tree.next_slots()[parent]] + tree.symbols()[node];
    }
  }
  const auto of_new_nodes = [&](std::span<const int32_t> values) {
    return Indices(values.subspan(first), device_);
  };
  const at::Tensor inputs =
      SymbolEmbeddings()
          .index_select(0, Indices(symbols, device_))
          .add_(slot_embeddings_.index_select(0, of_new_nodes(tree.next_slots())));
  const at::Tensor hidden =
      backbone_->Forward(inputs, of_new_nodes(tree.depths()), attention).to(at::kFloat);
  return hidden_scale_.defined() ? at::addcmul(hidden_shift_, hidden, hidden_scale_) : hidden;
}

at::Tensor Network::SlotLosses(const Batch& batch) const {
  BatchAttention attention(batch);
  const std::vector<at::Tensor> hidden = Hidden(batch.tree, 0, attention)
                                             .index_select(0, Indices(batch.choice_nodes, device_))
                                             .split_with_sizes(batch.slot_choices);
  const std::vector<at::Tensor> symbols =
      Indices(batch.choice_symbols, device_).split_with_sizes(batch.slot_choices);
  std::vector<at::Tensor> losses;
  losses.reserve(experts_.size());
  for (int64_t slot = 0; slot < slot_count(); ++slot) {
    losses.push_back(at::cross_entropy_loss(experts_[slot].Logits(hidden[slot]), symbols[slot],
                                            /*weight=*/{}, at::Reduction::Sum));
  }
  return at::stack(losses);
}

}  // namespace tabgen
