// AdamW with gradient clipping and a running average of the weights.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ATen/ATen.h"

#include "worker/engine/tensors.h"
#include "worker/engine/train_options.h"

namespace tabgen {

// Moves all trained tensors into one buffer, so that each part of a step is a single operator.
class Optimizer {
 public:
  // Takes over the tensors that have `requires_grad`, which stay valid and keep their values.
  Optimizer(const TensorMap& weights, const TrainOptions& options);

  // The gradient of `loss` in the trained weights, flat. Thread-safe.
  at::Tensor Gradient(const at::Tensor& loss) const;

  // `step` counts from 1, and `rate` is the backbone's. Never waits for the device.
  void Step(const at::Tensor& gradient, int64_t step, double rate);

  // Forgets all steps, and goes on from the given flat weights.
  void Restart(const at::Tensor& weights);

  // All trained weights, flat. Writing to it changes the network.
  const at::Tensor& weights() const { return weights_; }
  // Their average over the latest steps, which has less of the steps' noise.
  const at::Tensor& average() const { return average_; }

  // All that a checkpoint must hold. Writing to these tensors restores it.
  TensorMap State() const;

 private:
  // A stretch of the buffers with the same settings.
  struct Group {
    double rate_factor = 1;
    double weight_decay = 0;
    int64_t size = 0;
  };

  std::vector<Group> groups_;
  // The trained tensors, in the order of the buffers.
  std::vector<at::Tensor> members_;
  at::Tensor weights_;
  at::Tensor first_moments_;
  at::Tensor second_moments_;
  at::Tensor average_;
};

}  // namespace tabgen
