// How many cores this process may use. Libraries count the host's, and ignore a container's quota.
#pragma once

#include <filesystem>

namespace tabgen {

// The cores in the process's affinity mask, or its cgroup's quota if that is less. At least 1.
int UsableCores(const std::filesystem::path& cpu_max = "/sys/fs/cgroup/cpu.max");

}  // namespace tabgen
