// What a worker is told about the task that it has claimed.
#pragma once

#include "absl/status/statusor.h"

#include "server/queue/task_record.h"
#include "server/sql/database.h"
#include "tabgen/v1/worker_service.pb.h"

namespace tabgen {

// All of the message but the lease's duration.
absl::StatusOr<v1::Task> DescribeTask(sql::Transaction& txn, const TaskRecord& task,
                                      const v1::JobSpec& spec);

}  // namespace tabgen
