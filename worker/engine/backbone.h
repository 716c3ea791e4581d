// The transformer between the embeddings and the heads.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "ATen/ATen.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"

#include "worker/engine/attention.h"
#include "worker/engine/backbone_config.h"
#include "worker/engine/compute.h"
#include "worker/engine/tensors.h"

namespace tabgen {

// Thread-safe.
class Backbone {
 public:
  virtual ~Backbone() = default;

  // Maps `inputs` [nodes, width] at `positions` [nodes] to final hidden states [nodes, width].
  virtual at::Tensor Forward(const at::Tensor& inputs, const at::Tensor& positions,
                             Attention& attention) const = 0;
};

// A checkpoint's tensors, split by their use.
struct PretrainedWeights {
  TensorMap backbone;
  // [vocabulary, width]: what a token is read as, and what scores it as the next one.
  at::Tensor token_inputs;
  at::Tensor token_outputs;
};

// One family's architecture at one size. A new family is a subclass and a line in backbone.cc.
class Architecture {
 public:
  virtual ~Architecture() = default;

  virtual BackboneShape shape() const = 0;
  // The names of the linear layers.
  virtual std::vector<std::string> LinearLayers() const = 0;

  virtual TensorMap RandomWeights(at::Generator& generator) const = 0;
  // Takes what it needs from a Hugging Face checkpoint, and names what is missing or misshapen.
  virtual absl::StatusOr<PretrainedWeights> Import(const TensorMap& checkpoint) const = 0;

  // The backbone shares the tensors that are being trained.
  virtual std::unique_ptr<Backbone> Build(const TensorMap& weights, Compute compute) const = 0;
};

absl::StatusOr<std::unique_ptr<Architecture>> ParseArchitecture(std::string_view config);

}  // namespace tabgen
