// What workers can do to the queue: take a task, keep it, and end the attempt.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"

#include "server/access/policy.h"
#include "server/sql/database.h"
#include "tabgen/v1/worker_service.pb.h"

namespace tabgen {

struct TaskRecord;

// The leases that one server grants.
struct LeaseTerms {
  // The server's ID.
  std::string server;
  // How long a worker keeps a task without a heartbeat.
  absl::Duration duration;
};

// Thread-safe. Every call can be repeated safely. One whose lease is not current is ABORTED.
class Leases {
 public:
  Leases(sql::Database& database, LeaseTerms terms)
      : database_(database), terms_(std::move(terms)) {}

  // Leases the task that the scheduler picks, if there is one. It does not wait for one.
  absl::StatusOr<std::optional<v1::Task>> Claim(const Policy& policy,
                                                const v1::ClaimTaskRequest& request);

  absl::Status Heartbeat(const v1::HeartbeatRequest& request);

  absl::Status Finish(const v1::FinishTaskRequest& request);

 private:
  absl::Status Renew(sql::Transaction& txn, TaskRecord& task) const;
  // Starts an attempt at the task, unless one is under way.
  absl::StatusOr<std::optional<v1::Task>> Grant(sql::Transaction& txn,
                                                const v1::ClaimTaskRequest& request,
                                                std::optional<TaskRecord> task) const;

  sql::Database& database_;
  const LeaseTerms terms_;
};

}  // namespace tabgen
