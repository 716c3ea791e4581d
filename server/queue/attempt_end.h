// The ways in which an attempt ends, and what each does to its job.
#pragma once

#include "absl/status/status.h"
#include "absl/time/time.h"

#include "server/queue/task_record.h"
#include "server/sql/database.h"

namespace tabgen {

inline constexpr int kMaxAttempts = 3;

// Publishes the attempt's outputs, and queues the job's next stage or ends the job.
// FAILED_PRECONDITION if an output is missing.
absl::Status CompleteTask(sql::Transaction& txn, const TaskRecord& task,
                          const v1::TaskSuccess& success);

// Queues the task again, and refunds the attempt.
absl::Status ReleaseTask(sql::Transaction& txn, TaskRecord task);

// Queues the task again after `delay`, or fails the job with `cause` if that was the last attempt.
absl::Status RetryTask(sql::Transaction& txn, TaskRecord task, const absl::Status& cause,
                       absl::Duration delay = absl::ZeroDuration());

// Fails the job at once.
absl::Status FailTask(sql::Transaction& txn, const TaskRecord& task, const absl::Status& cause);

}  // namespace tabgen
