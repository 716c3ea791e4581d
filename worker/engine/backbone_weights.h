// Where a backbone's weights come from.
#pragma once

#include <filesystem>
#include <span>

#include "ATen/ATen.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"

#include "worker/engine/architecture.h"
#include "worker/engine/tensors.h"

namespace tabgen {

// A checkpoint's tensors, split by their use. Matrices keep the checkpoint's precision.
struct PretrainedWeights {
  TensorMap backbone;
  // [vocabulary, width]: what a token is read as, and what scores it as the next one. They are the
  // same tensor in a model that ties them.
  at::Tensor token_inputs;
  at::Tensor token_outputs;
};

TensorMap RandomWeights(const Architecture& architecture, at::Generator& generator);

// Reads the safetensors files of a Hugging Face checkpoint, and names what is missing or misshapen.
absl::StatusOr<PretrainedWeights> ReadPretrained(const Architecture& architecture,
                                                 std::span<const std::filesystem::path> shards);

// Whether `weights` have all that a Backbone needs, in the right shapes.
absl::Status CheckBackboneWeights(const Architecture& architecture, const TensorMap& weights);

}  // namespace tabgen
