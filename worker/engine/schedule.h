// The learning rate over time, and when training ends.
#pragma once

#include <cstdint>
#include <optional>

#include "worker/engine/train_options.h"

namespace tabgen {

enum class TrainingEnd { kSteps, kConverged, kTime };

// The rate warms up, and then falls linearly to zero at the end of the steps or of the time. Once
// the held-out loss has levelled off, it falls within a short cool-down instead.
//
// Plain data, which a checkpoint stores as it is.
struct Schedule {
  // The share of the peak rate for the next step.
  double RateShare(const TrainOptions& options) const;

  // `gain` is how far a validation's loss is below the best before it.
  void RecordValidation(double gain, const TrainOptions& options);

  // Where training will end, as far as is known now.
  int64_t PlannedSteps(const TrainOptions& options) const;
  std::optional<TrainingEnd> End(const TrainOptions& options) const;

  int64_t steps = 0;
  double seconds = 0;
  // Validations in a row without the least gain.
  int64_t stalls = 0;
  // The step at which the cool-down began, or 0.
  int64_t cooling_since = 0;
};

}  // namespace tabgen
