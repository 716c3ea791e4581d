#include "worker/engine/compute.h"

#include <omp.h>

#include <atomic>

#include "ATen/ATen.h"
#include "ATen/DeviceAccelerator.h"
#include "ATen/Parallel.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

#include "core/status_macros.h"

namespace tabgen {
namespace {

absl::StatusOr<int> ChooseGpu(std::string_view device) {
  if (device == "cpu") return -1;
  const int gpus = at::hasCUDA() ? at::detail::getCUDAHooks().deviceCount() : 0;
  if (device == "auto") return gpus > 0 ? 0 : -1;

  int index = 0;
  std::string_view number = device;
  const bool has_index =
      absl::ConsumePrefix(&number, "cuda:") && absl::SimpleAtoi(number, &index) && index >= 0;
  if (device != "cuda" && !has_index) {
    return absl::InvalidArgumentError(
        absl::StrCat("unknown device \"", device, "\": use auto, cpu or cuda:N"));
  }
  if (index >= gpus) {
    return absl::FailedPreconditionError(absl::StrCat(
        "there is no device ", device, ": libtorch sees ", gpus, " CUDA devices; use auto or cpu"));
  }
  return index;
}

bool HasBf16Instructions(int gpu) {
  if (gpu >= 0) {
    return at::detail::getCUDAHooks().supportsBFloat16ConvolutionWithCuDNNv8();  // Ampere on.
  }
#ifdef __x86_64__
  return __builtin_cpu_supports("avx512bf16");
#else
  return false;
#endif
}

}  // namespace

std::string Compute::Name() const {
  return absl::StrCat(on_gpu() ? "cuda" : "cpu", "/", bf16 ? "bf16" : "fp32");
}

absl::StatusOr<Compute> ChooseCompute(std::string_view device, std::string_view precision) {
  if (precision != "auto" && precision != "bf16" && precision != "fp32") {
    return absl::InvalidArgumentError(
        absl::StrCat("unknown precision \"", precision, "\": use auto, bf16 or fp32"));
  }
  ASSIGN_OR_RETURN(const int gpu, ChooseGpu(device));
  // cuDNN's attention compiles a kernel for each shape, and nearly every step has a new one.
  at::globalContext().setSDPUseCuDNN(false);
  return Compute{.gpu = gpu,
                 .bf16 = precision == "auto" ? HasBf16Instructions(gpu) : precision == "bf16"};
}

GpuMemory MeasureGpuMemory(Compute compute) {
  at::globalContext().lazyInitDevice(at::kCUDA);
  const auto [free, total] =
      at::accelerator::getMemoryInfo(static_cast<at::DeviceIndex>(compute.gpu));
  return {static_cast<int64_t>(total - free), static_cast<int64_t>(total)};
}

void ReleaseGpuMemory(Compute compute) {
  if (compute.on_gpu()) at::accelerator::emptyCache();
}

void SetThreadCount(int threads) { at::set_num_threads(threads); }

int ThreadCount() { return at::get_num_threads(); }

void ForEachOnOwnThread(int64_t count, const std::function<void(int64_t)>& work) {
  std::atomic<int64_t> next = 0;
  // Even a single call enters a parallel region, inside which operators start no threads.
  at::parallel_for(0, ThreadCount(), 1, [&](int64_t /*begin*/, int64_t /*end*/) {
    at::internal::lazy_init_num_threads();
    // oneDNN orders its sums by this setting, which lasts until the region ends.
    omp_set_num_threads(1);
    for (int64_t i = next++; i < count; i = next++) work(i);
  });
}

}  // namespace tabgen
