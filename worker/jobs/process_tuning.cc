#include "worker/jobs/process_tuning.h"

#include <malloc.h>

#include <cstdlib>

namespace tabgen {

void TuneProcess() {
  // Each step frees large blocks that the next one needs again. By default they would go back to
  // the kernel in between, and cost their page faults every time.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 1 << 30);
  mallopt(M_TOP_PAD, 64 << 20);
  // An idle OpenMP thread would spin for 200 ms, on a core that another job needs.
  setenv("KMP_BLOCKTIME", "200us", /*replace=*/0);
}

void ReleaseFreeMemory() { malloc_trim(0); }

}  // namespace tabgen
