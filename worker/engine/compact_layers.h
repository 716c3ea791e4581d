// The ends of a network for the compact encoding: a SlotExpert for each slot.
#pragma once

#include <memory>
#include <vector>

#include "worker/engine/backbone_weights.h"
#include "worker/engine/copula.h"
#include "worker/engine/slot_layers.h"
#include "worker/engine/tensors.h"

namespace tabgen {

// [slots, width]: added to the input of each node that is to predict the slot.
inline constexpr auto kSlotEmbeddings = "slots.embedding";
// [slots, width]: added to the input of each later node, times the slot's score. A layer then has
// all of a row's numbers at hand without spending attention on them.
inline constexpr auto kScoreEmbeddings = "scores.embedding";

std::unique_ptr<SlotLayers> MakeCompactLayers(const TensorMap& weights);

// Adds their untrained weights. `pretrained` may be null.
void AddCompactLayers(TensorMap& weights, const std::vector<Slot>& slots, const Copula& copula,
                      int64_t width, const PretrainedWeights* pretrained, at::Generator& generator);

}  // namespace tabgen
