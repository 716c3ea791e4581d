// The weights that training starts from.
#pragma once

#include "absl/status/statusor.h"

#include "worker/engine/architecture.h"
#include "worker/engine/batch.h"
#include "worker/engine/compute.h"
#include "worker/engine/tensors.h"
#include "worker/engine/train_options.h"

namespace tabgen {

// Returns weights on the compute device, with `requires_grad` set on those to train.
absl::StatusOr<TensorMap> InitialWeights(const Architecture& architecture,
                                         const NetworkOptions& network, const TrainOptions& options,
                                         const Batcher& batcher, const Sequences& rows,
                                         Compute compute);

}  // namespace tabgen
