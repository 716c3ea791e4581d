// A row of the `tasks` table: a stage of a job, or a shard of one, that is not done yet.
//
// A job's row is the lock for all of its tasks: lock it before changing any. Only a transaction
// that holds the tenant's lock may lock more than one job.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"

#include "core/task_kind.h"
#include "server/catalog/names.h"
#include "server/sql/database.h"
#include "tabgen/v1/worker_service.pb.h"

namespace tabgen {

// Notified when a task can be claimed.
inline constexpr const char* kTasksTopic = "tasks";

struct LeaseRecord {
  // Random for each attempt, and empty while the task is queued.
  std::string token;
  std::string worker;
  // The `request_id` of the claim.
  std::string claim_request;
  absl::Time expire_time;
  // The worker's count of work done, and when it last grew.
  int64_t activity = 0;
  absl::Time activity_time;
  // The server that last granted or renewed it.
  std::string server;
};

struct TaskRecord {
  // Owns the outputs of the current attempt until they are published.
  Ref AttemptOwner() const { return {job.tenant, "attempts/" + lease.token}; }
  // Owns the checkpoint, which outlives attempts.
  Ref TaskOwner() const { return {job.tenant, "tasks/" + id}; }
  bool MakesRows() const { return kind == v1::TASK_KIND_SAMPLE || kind == v1::TASK_KIND_IMPUTE; }
  // Such a task is done, however its attempt ends.
  bool HasCommittedAllRows() const { return MakesRows() && next_row == end_row; }

  std::string id = RandomId();
  Ref job;
  v1::TaskKind kind = v1::TASK_KIND_UNSPECIFIED;
  int64_t priority = 0;
  // What a worker needs to claim it. An empty device is any.
  int64_t memory_bytes = 0;
  std::string device;
  // Its place in the queue. It cannot be claimed earlier.
  absl::Time ready_time;
  // Claims, less those that were refunded.
  int64_t attempts = 0;
  // The rows that it has yet to commit. An imputation's end is not known, and lies far off.
  int64_t next_row = 0;
  int64_t end_row = 0;
  // The size of the next shard, which this one queues when it is first claimed. Zero after that.
  int64_t follow_rows = 0;
  // The only device and precision that may claim it, or empty for any.
  std::string compute;
  LeaseRecord lease;
};

// The `cpu` of `cpu/bf16`.
inline std::string DeviceOf(const std::string& compute) {
  return compute.substr(0, compute.find('/'));
}

// The tasks that an SQL condition selects.
absl::StatusOr<std::vector<TaskRecord>> FindTasks(sql::Transaction& txn, std::string_view condition,
                                                  sql::Parameters parameters = {});

// Locks the task's job, and returns the task as it is then, unless it is gone.
absl::StatusOr<std::optional<TaskRecord>> LockTask(sql::Transaction& txn, const std::string& id);

// Locks and returns the task that `lease` is current for. ABORTED if there is none: this is the
// fence.
absl::StatusOr<TaskRecord> LeasedTask(sql::Transaction& txn, const v1::Lease& lease);

// Inserts or updates.
absl::Status SaveTask(sql::Transaction& txn, const TaskRecord& task);

// Removes a task, with its checkpoint and whatever its attempt has not published.
absl::Status DeleteTask(sql::Transaction& txn, const TaskRecord& task);

}  // namespace tabgen
