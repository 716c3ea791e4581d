// How much work there is.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

#include "server/sql/database.h"

namespace tabgen {

struct QueueDepth {
  // Such as `train`.
  std::string kind;
  // `cpu`, `cuda` or `any`.
  std::string device;
  int64_t queued = 0;
  int64_t running = 0;
  // Of the queued tasks.
  absl::Duration longest_wait;
};

// One entry for each kind of task and each device, over all tenants.
absl::StatusOr<std::vector<QueueDepth>> MeasureQueue(sql::Database& database);

}  // namespace tabgen
