// A linear layer that is frozen, trained, or frozen with a trained low-rank update (LoRA).
#pragma once

#include <cstdint>
#include <string>

#include "ATen/ATen.h"

#include "worker/engine/compute.h"
#include "worker/engine/tensors.h"

namespace tabgen {

// What LoRA does to its inputs in a training pass.
struct Dropout {
  at::Tensor operator()(const at::Tensor& x) const;

  double share = 0;
  // On the inputs' device.
  at::Generator generator;
};

// Computes x W + b, plus s (x A) B with LoRA. Thread-safe.
class Linear {
 public:
  // Uses NAME.weight [in, out], and NAME.bias and the layer's LoRA matrices if they exist.
  Linear(const TensorMap& weights, const std::string& name, Compute compute);

  // [rows, in] to [rows, out], both in the compute precision.
  at::Tensor operator()(const at::Tensor& x, const Dropout& dropout = {}) const;

 private:
  at::Tensor weight_;
  at::Tensor bias_;
  at::Tensor lora_a_;
  at::Tensor lora_b_;
  double lora_scale_ = 1;
  // A frozen weight in oneDNN's layout for the forward pass, and for the backward pass if the
  // network has anything to train.
  at::Tensor packed_;
  at::Tensor packed_transpose_;
};

// Adds trainable LoRA matrices to the layer `name`. They start as no change.
void AddLora(TensorMap& weights, const std::string& name, int64_t rank, double scale,
             at::Generator& generator);

// Folds the layer's LoRA matrices, if it has any, into its weight, which then has `type`.
void MergeLora(TensorMap& weights, const std::string& name, at::ScalarType type);

}  // namespace tabgen
