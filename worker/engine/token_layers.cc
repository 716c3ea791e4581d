#include "worker/engine/token_layers.h"

#include <algorithm>
#include <cmath>

#include "absl/container/flat_hash_map.h"

namespace tabgen {
namespace {

// [tokens, width] each. Row 0 is the start token's. Without outputs, the inputs serve as both.
constexpr auto kInputs = "tokens.embedding";
constexpr auto kOutputs = "tokens.head";
// A slot's tensors. [letters]: their rows in the above, as floats, which are all that is stored.
constexpr auto kRows = "rows";
// [letters, width], optional.
constexpr auto kOwnHead = "head";
// [width, rank] and [rank, letters], optional.
constexpr auto kDifferenceIn = "difference_in.head";
constexpr auto kDifferenceOut = "difference_out.head";

class TokenLayers final : public SlotLayers {
 public:
  explicit TokenLayers(const TensorMap& weights)
      : inputs_(weights.at(kInputs)),
        outputs_(weights.contains(kOutputs) ? weights.at(kOutputs) : inputs_) {
    for (int64_t slot = 0; weights.contains(SlotTensor(slot, kRows)); ++slot) {
      const auto find = [&](const char* part) { return Find(weights, SlotTensor(slot, part)); };
      Head& head = heads_.emplace_back(find(kRows).to(at::kLong), find(kOwnHead),
                                       find(kDifferenceIn), find(kDifferenceOut));
      if (!head.own.defined() && !outputs_.requires_grad()) {
        head.own = outputs_.index_select(0, head.rows);
      }
      const at::Tensor rows = head.rows.cpu();
      rows_.emplace_back(rows.const_data_ptr<int64_t>(),
                         rows.const_data_ptr<int64_t>() + rows.numel());
    }
  }

  int64_t slot_count() const override { return std::ssize(heads_); }
  int64_t SymbolCount(int64_t slot) const override { return std::ssize(rows_[slot]); }

  NodeStates Embed(const PrefixTree& tree, int32_t first) const override {
    std::vector<int32_t> rows(tree.size() - first);
    for (int32_t node = first; node < tree.size(); ++node) {
      if (const int32_t parent = tree.parents()[node]; parent != Prefix::kNoParent) {
        rows[node - first] = rows_[tree.next_slots()[parent]][tree.symbols()[node]];
      }
    }
    return {inputs_.index_select(0, Indices(rows, inputs_.device())),
            inputs_.new_empty({std::ssize(rows), 0})};
  }

  at::Tensor Logits(int64_t slot, const NodeStates& outputs) const override {
    const Head& head = heads_[slot];
    const at::Tensor& hidden = outputs.vectors;
    at::Tensor logits =
        at::linear(hidden, head.own.defined() ? head.own : outputs_.index_select(0, head.rows));
    if (!head.difference_in.defined()) return logits;
    return at::addmm(logits, hidden.mm(head.difference_in), head.difference_out);
  }

 private:
  struct Head {
    at::Tensor rows;
    // Also holds the slot's rows of a shared head that never changes.
    at::Tensor own;
    at::Tensor difference_in;
    at::Tensor difference_out;
  };

  at::Tensor inputs_;
  at::Tensor outputs_;
  std::vector<Head> heads_;
  // Each head's `rows`, on the host.
  std::vector<std::vector<int32_t>> rows_;
};

// [tokens, width] in fp32. A new token starts as the mean of all, as Transformers has it.
at::Tensor VectorsOf(const at::Tensor& vectors, std::span<const int32_t> tokens) {
  const at::Tensor indices = Indices(tokens, at::kCPU);
  at::Tensor known = vectors.index_select(0, indices.clamp_min(0)).to(at::kFloat);
  if (std::ranges::count(tokens, kNewToken) == 0) return known;
  return at::where(indices.eq(kNewToken).unsqueeze(1), vectors.mean(0, false, at::kFloat), known);
}

}  // namespace

std::unique_ptr<SlotLayers> MakeTokenLayers(const TensorMap& weights) {
  return weights.contains(kInputs) ? std::make_unique<TokenLayers>(weights) : nullptr;
}

void AddTokenLayers(TensorMap& weights, const NetworkOptions& options,
                    std::span<const TokenTrie> tries, int32_t start_token,
                    const PretrainedWeights& pretrained, at::Generator& generator) {
  const int64_t width = pretrained.token_inputs.size(1);
  std::vector<int32_t> tokens = {start_token};
  absl::flat_hash_map<int32_t, int32_t> row_of = {{start_token, 0}};
  for (int64_t slot = 0; slot < std::ssize(tries); ++slot) {
    std::vector<int32_t> rows;
    for (const int32_t token : tries[slot].tokens()) {
      const auto [entry, is_new] = row_of.try_emplace(token, tokens.size());
      if (is_new) tokens.push_back(token);
      rows.push_back(entry->second);
    }
    weights[SlotTensor(slot, kRows)] = at::tensor(rows).to(at::kFloat);
    if (options.heads == Heads::kOwn) {
      weights[SlotTensor(slot, kOwnHead)] =
          VectorsOf(pretrained.token_outputs, tries[slot].tokens()).requires_grad_();
    } else if (options.heads == Heads::kLowRank) {
      weights[SlotTensor(slot, kDifferenceIn)] =
          at::randn({width, options.head_rank}, generator).div_(std::sqrt(width)).requires_grad_();
      weights[SlotTensor(slot, kDifferenceOut)] =
          at::zeros({options.head_rank, std::ssize(rows)}).requires_grad_();
    }
  }
  weights[kInputs] = VectorsOf(pretrained.token_inputs, tokens).requires_grad_(!options.lora);
  if (options.heads != Heads::kOwn && !pretrained.token_outputs.is_same(pretrained.token_inputs)) {
    weights[kOutputs] = VectorsOf(pretrained.token_outputs, tokens).requires_grad_(!options.lora);
  }
}

}  // namespace tabgen
