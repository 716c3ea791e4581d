// The ends of a network for the compact encoding: a SlotExpert for each slot.
#pragma once

#include <memory>
#include <vector>

#include "worker/engine/backbone_weights.h"
#include "worker/engine/copula.h"
#include "worker/engine/slot_layers.h"
#include "worker/engine/tensors.h"

namespace tabgen {

std::unique_ptr<SlotLayers> MakeCompactLayers(const TensorMap& weights);

// Adds their untrained weights. `pretrained` may be null.
void AddCompactLayers(TensorMap& weights, const std::vector<Slot>& slots, const Copula& copula,
                      int64_t width, const PretrainedWeights* pretrained, at::Generator& generator);

}  // namespace tabgen
