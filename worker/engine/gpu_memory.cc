#include "worker/engine/gpu_memory.h"

#include "ATen/DeviceAccelerator.h"

namespace tabgen {

std::optional<GpuMemory> MeasureGpuMemory(Compute compute) {
  if (!compute.on_gpu()) return std::nullopt;
  try {
    const auto [free, total] =
        at::accelerator::getMemoryInfo(static_cast<c10::DeviceIndex>(compute.gpu));
    return GpuMemory{.used_bytes = static_cast<int64_t>(total - free),
                     .total_bytes = static_cast<int64_t>(total)};
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

}  // namespace tabgen
