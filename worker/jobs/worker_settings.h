// What a worker's operator decides, as opposed to a job's caller.
#pragma once

#include "absl/time/time.h"

#include "worker/engine/compute.h"
#include "worker/jobs/memory_limit.h"

namespace tabgen {

struct WorkerSettings {
  Compute compute;
  // How much training is lost when a worker dies, unless checkpoints are slow to write.
  absl::Duration checkpoint_every = absl::Seconds(30);
  // A job that would need more is refused.
  double memory_bytes = UsableMemory();
};

}  // namespace tabgen
