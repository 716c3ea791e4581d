// Layer normalisation.
#pragma once

#include <string>

#include "ATen/ATen.h"

#include "worker/engine/tensors.h"

namespace tabgen {

// Thread-safe.
class LayerNorm {
 public:
  // Uses NAME.weight and NAME.bias, in fp32.
  LayerNorm(const TensorMap& weights, const std::string& name, double epsilon)
      : gain_(weights.at(name + ".weight")), bias_(weights.at(name + ".bias")), epsilon_(epsilon) {}

  // [rows, width] in the compute precision.
  at::Tensor operator()(const at::Tensor& x) const;

 private:
  at::Tensor gain_;
  at::Tensor bias_;
  double epsilon_;
};

}  // namespace tabgen
