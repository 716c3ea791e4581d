// How much work there is.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "server/sql/database.h"

namespace tabgen {

struct QueueDepth {
  // `profile`, `train` or `sample`.
  std::string kind;
  int64_t queued = 0;
  int64_t running = 0;
};

// One entry for each kind of task, over all tenants.
absl::StatusOr<std::vector<QueueDepth>> MeasureQueue(sql::Database& database);

}  // namespace tabgen
