// Tabby's expert for one slot: its own output head, and its own input embeddings.
//
// A category has a vector for each symbol. A number's vectors are sums of smooth features of its
// rank, and its logits also get a mixture density over the ranks. Both let neighbouring numbers
// share what they learn.
#pragma once

#include <cstdint>

#include "ATen/ATen.h"

#include "worker/engine/backbone.h"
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

  // Maps `hidden` [rows, width] to [rows, symbols].
  at::Tensor Logits(const at::Tensor& hidden) const;

 private:
  at::Tensor embedding_;  // [features, width]
  at::Tensor head_;       // [width, features + mixture parameters]
  at::Tensor head_bias_;  // [features + mixture parameters]
  // Only for numbers. A category's features are its symbols.
  at::Tensor features_;  // [symbols, features]
  at::Tensor points_;    // [ordered symbols]: the normal score of each one's rank
  at::Tensor prior_;     // [symbols]: logits that do not depend on the row
};

// Adds the weights of an untrained expert, which predicts each symbol at about its frequency. With
// `pretrained`, its vectors start from those of the symbols' tokens.
void AddSlotExpert(TensorMap& weights, int64_t index, const Slot& slot, int64_t width,
                   const PretrainedWeights* pretrained, at::Generator& generator);

}  // namespace tabgen
