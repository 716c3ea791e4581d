// Tabby's expert for one slot: its own output head, and its own input embeddings.
//
// A category has a vector for each symbol. A number's vectors are sums of smooth features of its
// rank, and its logits also get a mixture density over the ranks' normal scores. Both let
// neighbouring numbers share what they learn. The mixture moves with a linear regression on the
// row's earlier scores, which starts out as the table's Gaussian copula.
#pragma once

#include <cstdint>

#include "ATen/ATen.h"

#include "worker/engine/backbone_weights.h"
#include "worker/engine/copula.h"
#include "worker/engine/rivals.h"
#include "worker/engine/sequences.h"
#include "worker/engine/tensors.h"

namespace tabgen {

// Works in fp32. Thread-safe.
class SlotExpert {
 public:
  SlotExpert(const TensorMap& weights, int64_t slot);

  int64_t symbol_count() const { return (features_.defined() ? features_ : embedding_).size(0); }

  // [symbols, width].
  at::Tensor Embeddings() const;

  // [ordered symbols]: their normal scores. Undefined for a category.
  const at::Tensor& points() const { return points_; }

  // Maps `hidden` [rows, width] and `scores` [rows, slots] to [rows, symbols].
  at::Tensor Logits(const at::Tensor& hidden, const at::Tensor& scores) const;

  // Only for a category: the summed loss of `symbols` [rows], estimated from their rivals.
  at::Tensor SampledLoss(const at::Tensor& hidden, const at::Tensor& symbols,
                         const Rivals& rivals) const;

 private:
  at::Tensor embedding_;  // [features, width]
  at::Tensor head_;       // [width, features + mixture parameters]
  at::Tensor head_bias_;  // [features + mixture parameters]
  // Only for numbers. A category's features are its symbols.
  at::Tensor features_;    // [symbols, features]
  at::Tensor points_;      // [ordered symbols]: the normal score of each one's rank
  at::Tensor regression_;  // [slots]
  at::Tensor deviation_;   // []: the unit in which the head moves the mixture's centres
  at::Tensor prior_;       // [symbols]: logits that do not depend on the row
};

// Adds the weights of an untrained expert, which predicts as the copula does. With `pretrained`,
// its vectors start from those of the symbols' tokens.
void AddSlotExpert(TensorMap& weights, int64_t index, const Slot& slot, const Copula& copula,
                   int64_t width, const PretrainedWeights* pretrained, at::Generator& generator);

}  // namespace tabgen
