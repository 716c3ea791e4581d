// The ends of a network for the text encodings: the pretrained model's own token embeddings and
// head, or Tabby's heads. Decoding is masked, so only the tokens that a slot uses are kept.
#pragma once

#include <memory>
#include <span>

#include "worker/engine/backbone_weights.h"
#include "worker/engine/slot_layers.h"
#include "worker/engine/tensors.h"
#include "worker/engine/token_trie.h"
#include "worker/engine/train_options.h"

namespace tabgen {

// Null if `weights` are those of another encoding.
std::unique_ptr<SlotLayers> MakeTokenLayers(const TensorMap& weights);

// Adds weights that predict as the pretrained model does. `tries` has one for each slot.
void AddTokenLayers(TensorMap& weights, const NetworkOptions& options,
                    std::span<const TokenTrie> tries, int32_t start_token,
                    const PretrainedWeights& pretrained, at::Generator& generator);

}  // namespace tabgen
