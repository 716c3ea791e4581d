// A trained small backbone with its compact layers, laid out for decoding on a CPU.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "worker/engine/architecture.h"
#include "worker/engine/kernels/head_softmax.h"
#include "worker/engine/kernels/short_attention.h"
#include "worker/engine/kernels/short_product.h"
#include "worker/engine/tensors.h"

namespace tabgen {

// Each norm's gain and bias are folded into the matrix after it.
struct SmallNetwork {
  struct Layer {
    kernels::ShortMatrix qkv;
    kernels::ShortAttention::Options attention;
    kernels::ShortMatrix attention_out;
    kernels::ShortMatrix mlp_in;
    kernels::ShortMatrix mlp_out;
  };

  struct Expert {
    // [symbols, width].
    std::vector<float> embeddings;
    kernels::ShortMatrix head;
    kernels::HeadSoftmax softmax;
    // Only for numbers: [symbols], the normal score of each or 0, and [slots].
    std::vector<float> scores;
    std::vector<float> regression;
  };

  int64_t width = 0;
  float epsilon = 0;
  // [context, width].
  std::vector<float> positions;
  // [slots, width] each.
  std::vector<float> slot_embeddings;
  std::vector<float> score_embeddings;
  std::vector<Layer> layers;
  // For each slot.
  std::vector<Expert> experts;
};

// Null if the weights are of another kind of network, or the processor lacks the instructions.
// They are on the CPU, and the backbone's have been checked. Throws if the others are misshapen.
std::shared_ptr<const SmallNetwork> MakeSmallNetwork(const Architecture& architecture,
                                                     const TensorMap& weights, double temperature);

}  // namespace tabgen
