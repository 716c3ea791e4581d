// What workers can do to the queue: take a task, keep it, and end the attempt.
#pragma once

#include <optional>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"

#include "server/sql/database.h"
#include "tabgen/v1/worker_service.pb.h"

namespace tabgen {

// Thread-safe. Every call can be repeated safely. One whose lease is not current is ABORTED.
class Leases {
 public:
  Leases(sql::Database& database, absl::Duration lease_duration)
      : database_(database), lease_duration_(lease_duration) {}

  // Leases the task that has waited longest, if there is one. It does not wait for one.
  absl::StatusOr<std::optional<v1::Task>> Claim(const v1::ClaimTaskRequest& request);

  absl::Status Heartbeat(const v1::HeartbeatRequest& request);

  absl::Status Finish(const v1::FinishTaskRequest& request);

 private:
  sql::Database& database_;
  absl::Duration lease_duration_;
};

}  // namespace tabgen
