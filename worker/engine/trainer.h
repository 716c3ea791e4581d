// Trains a network one step at a time, so that the caller decides when to report, save and stop.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

#include "worker/engine/compute.h"
#include "worker/engine/schedule.h"
#include "worker/engine/sequences.h"
#include "worker/engine/train_options.h"

namespace tabgen {

// Each slot's loss, in nats a row.
struct SlotLosses {
  int64_t step = 0;
  // The peak rate that led to them.
  double learning_rate = 0;
  // Over the steps since the validation before.
  std::vector<double> training;
  std::vector<double> validation;
};

// Over all learning rates, and including what came before a checkpoint.
struct TrainingProgress {
  // The index of the current learning rate.
  int64_t trial = 0;
  int64_t steps = 0;
  // Where training will end, as far as is known now.
  int64_t planned_steps = 0;
  double seconds = 0;
};

// Not thread-safe.
class Trainer {
 public:
  // Both sets of rows must outlive the trainer, and neither may be empty. A row that is longer
  // than the backbone's context is refused.
  static absl::StatusOr<std::unique_ptr<Trainer>> Create(const NetworkOptions& network,
                                                         const TrainOptions& options,
                                                         const Sequences& training,
                                                         const Sequences& validation,
                                                         Compute compute);
  virtual ~Trainer() = default;

  // Trains on one batch. Returns the losses if a validation was due, as it is on the last step,
  // and they are finite. Fails if there are no good weights, and no other rate is left to try.
  virtual absl::StatusOr<std::optional<SlotLosses>> Step() = 0;

  // Set once there are no more steps to take.
  virtual std::optional<TrainingEnd> end() const = 0;

  virtual TrainingProgress progress() const = 0;
  // The training loss of the latest steps, in nats a row. Waits for the device.
  virtual double RecentLoss() const = 0;
  // The best validation so far.
  virtual const SlotLosses& best() const = 0;

  // A trainer that was created alike and restores a checkpoint goes on as this one would have.
  // A checkpoint that does not fit changes nothing.
  virtual std::string Checkpoint() const = 0;
  virtual absl::Status Restore(std::string_view checkpoint) = 0;

  // The weights of the best validation, as a safetensors file for Model::Load. LoRA is merged, so
  // that the file does not depend on the base model.
  virtual std::string Export() = 0;
};

}  // namespace tabgen
