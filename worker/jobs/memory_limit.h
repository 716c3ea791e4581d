// Keeps a job that cannot fit from starting, since the kernel would kill it without saying why.
#pragma once

#include <filesystem>

#include "absl/status/status.h"

#include "worker/engine/compute.h"
#include "worker/engine/training_memory.h"

namespace tabgen {

// The machine's memory in bytes, or the cgroup's limit if that is less.
double UsableMemory(const std::filesystem::path& memory_max = "/sys/fs/cgroup/memory.max");

// FAILED_PRECONDITION, with the estimate, if training needs more than `host_bytes` on the host or
// more than the GPU has.
absl::Status CheckMemory(const TrainingMemory& needed, double host_bytes, Compute compute);

}  // namespace tabgen
