// Layer normalisation.
#pragma once

#include <string>

#include "ATen/ATen.h"

#include "worker/engine/tensors.h"

namespace tabgen {

// Thread-safe.
class LayerNorm {
 public:
  // Uses NAME.weight and NAME.bias, in fp32. Without a bias it is an RMS norm.
  LayerNorm(const TensorMap& weights, const std::string& name, double epsilon);

  // [rows, width] in the compute precision.
  at::Tensor operator()(const at::Tensor& x) const;

 private:
  at::Tensor gain_;
  at::Tensor bias_;
  bool centred_;
  double epsilon_;
};

}  // namespace tabgen
