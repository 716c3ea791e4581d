#include "core/cpu_quota.h"

#include <sched.h>

#include <algorithm>
#include <cstdint>
#include <fstream>

namespace tabgen {

int UsableCores(const std::filesystem::path& cpu_max) {
  cpu_set_t mask;
  int64_t cores = sched_getaffinity(0, sizeof(mask), &mask) == 0 ? CPU_COUNT(&mask) : CPU_SETSIZE;
  // The file has "QUOTA PERIOD", or "max PERIOD" where there is no limit.
  int64_t quota = 0;
  int64_t period = 0;
  if (std::ifstream(cpu_max) >> quota >> period && period > 0) {
    cores = std::min(cores, quota / period);
  }
  return static_cast<int>(std::max<int64_t>(cores, 1));
}

}  // namespace tabgen
