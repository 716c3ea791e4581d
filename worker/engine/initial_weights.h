// The weights that training starts from.
#pragma once

#include <cstdint>

#include "absl/status/statusor.h"

#include "worker/engine/backbone.h"
#include "worker/engine/batch.h"
#include "worker/engine/compute.h"
#include "worker/engine/tensors.h"
#include "worker/engine/train_options.h"

namespace tabgen {

// Returns weights on the compute device, with `requires_grad` set on those to train. `example` is
// a typical batch of the training `rows`.
absl::StatusOr<TensorMap> InitialWeights(const Architecture& architecture,
                                         const NetworkOptions& options, const Sequences& rows,
                                         const Batch& example, uint64_t seed, Compute compute);

}  // namespace tabgen
