#include "worker/jobs/memory_limit.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string_view>

#include "absl/strings/str_format.h"

#include "core/status_macros.h"

namespace tabgen {
namespace {

constexpr double kGiB = 1 << 30;

absl::Status CheckFit(const TrainingMemory& needed, double bytes, std::string_view owner) {
  const double total = needed.weights + needed.batch + needed.files;
  if (total <= bytes) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrFormat(
      "training needs about %.3g GiB of memory (%.3g for the weights, %.3g for a batch and %.3g "
      "for files), and the %s has %.3g GiB; use %s",
      total / kGiB, needed.weights / kGiB, needed.batch / kGiB, needed.files / kGiB, owner,
      bytes / kGiB,
      needed.batch > total / 2 ? "fewer batch rows"
                               : "LoRA, fewer experts or a smaller base model"));
}

}  // namespace

double UsableMemory(const std::filesystem::path& memory_max) {
  const auto machine = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  // The file has a number, or "max" where there is no limit.
  double limit = 0;
  return std::ifstream(memory_max) >> limit ? std::min(machine, limit) : machine;
}

absl::Status CheckMemory(const TrainingMemory& needed, double host_bytes, Compute compute) {
  if (!compute.on_gpu()) return CheckFit(needed, host_bytes, "worker");
  RETURN_IF_ERROR(CheckFit({.files = needed.files}, host_bytes, "worker"));
  return CheckFit({.weights = needed.weights, .batch = needed.batch},
                  static_cast<double>(MeasureGpuMemory(compute).total_bytes), "GPU");
}

}  // namespace tabgen
