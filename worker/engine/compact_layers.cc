#include "worker/engine/compact_layers.h"

#include <algorithm>
#include <iterator>

#include "worker/engine/slot_expert.h"
#include "worker/engine/small_product.h"

namespace tabgen {
namespace {

// Standard deviations of the slot and score embeddings' initial entries.
constexpr double kSlotEmbeddingSize = 0.2;
constexpr double kScoreEmbeddingSize = 0.03;

class CompactLayers final : public SlotLayers {
 public:
  explicit CompactLayers(const TensorMap& weights)
      : slot_embeddings_(weights.at(kSlotEmbeddings)),
        score_embeddings_(weights.at(kScoreEmbeddings)) {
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

  int64_t slot_count() const override { return std::ssize(experts_); }
  int64_t SymbolCount(int64_t slot) const override { return experts_[slot].symbol_count(); }

  NodeStates Embed(const PrefixTree& tree, int32_t first) const override {
    const at::Device device = slot_embeddings_.device();
    std::vector<int32_t> symbols(tree.size() - first);
    for (int32_t node = first; node < tree.size(); ++node) {
      symbols[node - first] = InputOf(tree, node);
    }
    const at::Tensor slots = Indices(std::span(tree.next_slots()).subspan(first), device);
    const at::Tensor scores = Scores(tree, first).to(device, at::kFloat, /*non_blocking=*/true);
    const at::Tensor inputs = SymbolEmbeddings().index_select(0, Indices(symbols, device));
    inputs.add_(slot_embeddings_.index_select(0, slots));
    return {AddSmallProduct(inputs, scores, score_embeddings_), scores};
  }

  at::Tensor Logits(int64_t slot, const NodeStates& outputs) const override {
    return experts_[slot].Logits(outputs.vectors, outputs.scores);
  }

  at::Tensor SampledLoss(int64_t slot, const NodeStates& outputs, const at::Tensor& symbols,
                         const Rivals& rivals) const override {
    if (rivals.symbols.empty()) return {};
    return experts_[slot].SampledLoss(outputs.vectors, symbols, rivals);
  }

 private:
  // [1 + all symbols, width]. Row 0 is the input of an empty prefix.
  at::Tensor SymbolEmbeddings() const {
    if (frozen_embeddings_.defined()) return frozen_embeddings_;
    std::vector<at::Tensor> parts = {slot_embeddings_.new_zeros({1, slot_embeddings_.size(1)})};
    for (const SlotExpert& expert : experts_) parts.push_back(expert.Embeddings());
    return at::cat(parts);
  }

  // The row of SymbolEmbeddings() that is a node's input.
  int32_t InputOf(const PrefixTree& tree, int32_t node) const {
    const int32_t parent = tree.parents()[node];
    if (parent == Prefix::kNoParent) return 0;
    return first_symbols_[tree.next_slots()[parent]] + tree.symbols()[node];
  }

  at::Tensor Scores(const PrefixTree& tree, int32_t first) const {
    const int64_t slots = slot_count();
    const at::Tensor scores = at::zeros({tree.size() - first, slots});
    auto* const all = scores.data_ptr<float>();
    for (int32_t node = first; node < tree.size(); ++node) {
      float* row = all + (node - first) * slots;
      const int32_t parent = tree.parents()[node];
      if (parent >= first) {
        // A parent among these nodes has done the rest of the walk already.
        std::copy_n(all + (parent - first) * slots, slots, row);
        row[tree.next_slots()[parent]] = symbol_scores_[InputOf(tree, node)];
        continue;
      }
      // Walking back meets a slot's latest choice first.
      std::fill_n(row, slots, kUnseen);
      for (int32_t step = node; tree.parents()[step] != Prefix::kNoParent;
           step = tree.parents()[step]) {
        float& score = row[tree.next_slots()[tree.parents()[step]]];
        if (score == kUnseen) score = symbol_scores_[InputOf(tree, step)];
      }
      std::replace(row, row + slots, kUnseen, 0.0F);
    }
    return scores;
  }

  static constexpr float kUnseen = 1e9;

  std::vector<SlotExpert> experts_;
  // Where each slot's symbols begin in SymbolEmbeddings().
  std::vector<int32_t> first_symbols_;
  // For each row of SymbolEmbeddings().
  std::vector<float> symbol_scores_ = {0};
  at::Tensor slot_embeddings_;
  at::Tensor score_embeddings_;
  // SymbolEmbeddings(), if they never change.
  at::Tensor frozen_embeddings_;
};

}  // namespace

std::unique_ptr<SlotLayers> MakeCompactLayers(const TensorMap& weights) {
  return std::make_unique<CompactLayers>(weights);
}

void AddCompactLayers(TensorMap& weights, const std::vector<Slot>& slots, const Copula& copula,
                      int64_t width, const PretrainedWeights* pretrained,
                      at::Generator& generator) {
  const std::vector shape = {std::ssize(slots), width};
  const at::Tensor names =
      pretrained == nullptr ? at::randn(shape, generator) * kSlotEmbeddingSize : at::empty(shape);
  for (int64_t i = 0; i < std::ssize(slots); ++i) {
    AddSlotExpert(weights, i, slots[i], copula, width, pretrained, generator);
    if (pretrained != nullptr) names[i] = MeanOfRows(pretrained->token_inputs, slots[i].tokens);
  }
  weights[kSlotEmbeddings] = names.requires_grad_();
  weights[kScoreEmbeddings] =
      at::randn(shape, generator).mul_(kScoreEmbeddingSize).requires_grad_();
}

}  // namespace tabgen
