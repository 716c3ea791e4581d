// How full a GPU is.
#pragma once

#include <cstdint>
#include <optional>

#include "worker/engine/compute.h"

namespace tabgen {

struct GpuMemory {
  // By all processes on the device, with what their allocators have cached.
  int64_t used_bytes = 0;
  int64_t total_bytes = 0;
};

// Nothing on a CPU, or if the device does not answer. Thread-safe.
std::optional<GpuMemory> MeasureGpuMemory(Compute compute);

}  // namespace tabgen
