// Splits a sample over the workers.
//
// A job has one unclaimed shard in the queue at a time: claiming it queues the next. So a sample of
// any size costs a few rows of the table, and jobs take turns. These functions change `record`, and
// leave saving it to the caller.
#pragma once

#include <cstdint>

#include "absl/status/status.h"

#include "server/queue/job_record.h"
#include "server/queue/task_record.h"
#include "server/sql/database.h"

namespace tabgen {

// Settles the number of rows, and makes `task` the first shard.
void PlanSample(JobRecord& record, const v1::ModelSummary& model, TaskRecord& task);

// Queues the shard after this one, for the same device and precision.
absl::Status StartShard(sql::Transaction& txn, JobRecord& record, TaskRecord& shard);

// Works out the rate and the time left from the rows that all shards have committed.
void UpdateSampleProgress(JobRecord& record, absl::Time now);

// After a shard is done, sends the job's next one to the back of the queue.
absl::Status YieldTurn(sql::Transaction& txn, const Ref& job);

}  // namespace tabgen
