// The hardware that the engine runs on.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace tabgen {

// A device and the precision of the backbone's arithmetic on it.
struct Compute {
  bool on_gpu() const { return gpu >= 0; }
  // Such as "cpu/bf16". GPUs are not told apart.
  std::string Name() const;

  // A CUDA device's index, or -1 for the CPU.
  int gpu = -1;
  bool bf16 = false;
};

// `device` is auto, cpu, cuda or cuda:N. `precision` is auto, bf16 or fp32, where auto takes bf16
// only if the hardware has instructions for it, since emulating them is slower than fp32.
absl::StatusOr<Compute> ChooseCompute(std::string_view device, std::string_view precision);

struct GpuMemory {
  // By all processes.
  int64_t used_bytes = 0;
  int64_t total_bytes = 0;
};

// `compute` must be on a GPU. Thread-safe.
GpuMemory MeasureGpuMemory(Compute compute);

// Hands what finished work has left in libtorch's cache back to the GPU, which others may share.
void ReleaseGpuMemory(Compute compute);

// Sets how many threads the engine uses. Call it before any other work.
void SetThreadCount(int threads);
int ThreadCount();

// Calls `work(0)` to `work(count - 1)` on the engine's threads. Each call's arithmetic stays on its
// one thread, so that its results do not depend on how many there are.
void ForEachOnOwnThread(int64_t count, const std::function<void(int64_t)>& work);

}  // namespace tabgen
