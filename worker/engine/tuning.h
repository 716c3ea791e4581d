// What a network's options mean for each of the backbone's linear layers.
#pragma once

#include <vector>

#include "absl/status/statusor.h"

#include "worker/engine/architecture.h"
#include "worker/engine/train_options.h"

namespace tabgen {

struct TunedLayer {
  LinearLayer layer;
  // Whether each slot has its own copy.
  bool is_expert = false;
  bool has_lora = false;
};

// Refuses a LoRA module that the architecture lacks.
absl::StatusOr<std::vector<TunedLayer>> PlanTuning(const Architecture& architecture,
                                                   const NetworkOptions& options);

}  // namespace tabgen
