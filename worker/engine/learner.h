// A network in training: its passes over rows, and the optimiser that holds its weights.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ATen/ATen.h"

#include "worker/engine/batch.h"
#include "worker/engine/network.h"
#include "worker/engine/optimizer.h"
#include "worker/engine/train_options.h"

namespace tabgen {

// Losses are [slots], in nats a row. Not thread-safe.
class Learner {
 public:
  struct Pass {
    at::Tensor losses;
    at::Tensor gradient;
  };

  Learner(const Architecture& architecture, const NetworkOptions& network,
          const TrainOptions& options, Batcher batcher, TensorMap weights, Compute compute);

  int64_t slot_count() const { return network_.layers().slot_count(); }
  Optimizer& optimizer() { return optimizer_; }

  // For a training batch. `seed` decides the dropout, and the order within shuffled rows.
  Pass Gradient(const Sequences& sequences, std::vector<int64_t> rows, uint64_t seed) const;

  // Both use the given flat weights in place of the optimiser's.
  at::Tensor Losses(const Sequences& sequences, const at::Tensor& weights);
  std::string Export(const at::Tensor& weights);

 private:
  // Only a pass with a seed is a training pass, and has a gradient.
  Pass RunPart(const Sequences& sequences, std::span<const int64_t> rows,
               std::optional<uint64_t> seed) const;
  Pass SumOverParts(const Sequences& sequences, std::vector<int64_t> rows,
                    std::optional<uint64_t> seed) const;
  template <typename Use>
  auto With(const at::Tensor& weights, Use use);

  Compute compute_;
  int64_t batch_rows_;
  double dropout_;
  bool is_small_;
  std::vector<LinearLayer> linear_layers_;
  Batcher batcher_;
  TensorMap weights_;
  Optimizer optimizer_;
  Network network_;
};

}  // namespace tabgen
