#include "worker/engine/schedule.h"

#include <algorithm>
#include <cmath>

namespace tabgen {
namespace {

constexpr double kWarmUpShare = 0.03;

// A quarter as long as the training before it.
int64_t CoolingSteps(int64_t cooling_since) { return 1 + cooling_since / 4; }

}  // namespace

double Schedule::RateShare(const TrainOptions& options) const {
  const double middle = static_cast<double>(steps) + 0.5;
  const double done = std::max(middle / static_cast<double>(options.steps),
                               seconds / absl::ToDoubleSeconds(options.max_time));
  const double share = std::min(done / kWarmUpShare, (1 - done) / (1 - kWarmUpShare));
  if (cooling_since == 0) return share;
  return share * (1 - (middle - static_cast<double>(cooling_since)) /
                          static_cast<double>(CoolingSteps(cooling_since)));
}

void Schedule::RecordValidation(double gain, const TrainOptions& options) {
  stalls = gain > options.least_gain ? 0 : stalls + 1;
  if (stalls >= options.patience && cooling_since == 0) cooling_since = steps;
}

int64_t Schedule::PlannedSteps(const TrainOptions& options) const {
  auto planned = static_cast<double>(options.steps);
  if (cooling_since > 0) {
    planned = std::min(planned, static_cast<double>(cooling_since + CoolingSteps(cooling_since)));
  }
  if (seconds > 0) {
    planned = std::min(
        planned, static_cast<double>(steps) * absl::ToDoubleSeconds(options.max_time) / seconds);
  }
  return std::max(steps, static_cast<int64_t>(std::ceil(planned)));
}

std::optional<TrainingEnd> Schedule::End(const TrainOptions& options) const {
  if (steps >= options.steps) return TrainingEnd::kSteps;
  if (cooling_since > 0 && steps >= cooling_since + CoolingSteps(cooling_since)) {
    return TrainingEnd::kConverged;
  }
  if (steps > 0 && seconds >= absl::ToDoubleSeconds(options.max_time)) return TrainingEnd::kTime;
  return std::nullopt;
}

}  // namespace tabgen
