// How much memory training will take, known before any weight is loaded.
#pragma once

#include <cstdint>

#include "absl/status/statusor.h"

#include "worker/engine/compute.h"
#include "worker/engine/train_options.h"

namespace tabgen {

// In bytes, at the peak.
struct TrainingMemory {
  // The weights, with all that the optimiser keeps for those that are trained.
  double weights = 0;
  // What a batch leaves for its backward pass.
  double batch = 0;
  // On the host, whatever the device: the base model as it is read, or a checkpoint as it is
  // written.
  double files = 0;
};

// `positions` is the mean of a row.
absl::StatusOr<TrainingMemory> EstimateTrainingMemory(const NetworkOptions& network,
                                                      const TrainOptions& options, double positions,
                                                      Compute compute);

}  // namespace tabgen
