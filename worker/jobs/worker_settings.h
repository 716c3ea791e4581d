// What a worker's operator decides, as opposed to a job's caller.
#pragma once

#include "absl/time/time.h"

#include "worker/engine/compute.h"

namespace tabgen {

struct WorkerSettings {
  Compute compute;
  // At most this much training is lost when a worker dies.
  absl::Duration checkpoint_every = absl::Seconds(30);
};

}  // namespace tabgen
