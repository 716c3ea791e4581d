// Named tensors, and the crossings between host vectors and a device.
#pragma once

#include <algorithm>
#include <map>
#include <span>
#include <string>

#include "ATen/ATen.h"

#include "worker/engine/compute.h"

namespace tabgen {

// A network's weights. Those with `requires_grad` are the ones being trained.
using TensorMap = std::map<std::string, at::Tensor>;

inline at::Device DeviceOf(Compute compute) {
  return compute.on_gpu() ? at::Device(at::kCUDA, static_cast<at::DeviceIndex>(compute.gpu))
                          : at::Device(at::kCPU);
}

inline at::ScalarType TypeOf(Compute compute) { return compute.bf16 ? at::kBFloat16 : at::kFloat; }

// The tensor called `name`, or an undefined one.
inline at::Tensor Find(const TensorMap& tensors, const std::string& name) {
  const auto found = tensors.find(name);
  return found == tensors.end() ? at::Tensor() : found->second;
}

// A copy of `values`, as the 64-bit indices that libtorch's operators take.
inline at::Tensor Indices(std::span<const int32_t> values, at::Device device) {
  return at::tensor(at::ArrayRef(values.data(), values.size()))
      .to(device, at::kLong, /*non_blocking=*/true);
}

// The mean of the given rows of `matrix` in fp32, or zeros if none are given.
inline at::Tensor MeanOfRows(const at::Tensor& matrix, std::span<const int32_t> rows) {
  return matrix.index_select(0, Indices(rows, matrix.device())).sum(0, false, at::kFloat) /
         std::max<int64_t>(1, std::ssize(rows));
}

}  // namespace tabgen
