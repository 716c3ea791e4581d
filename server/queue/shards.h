// Splits a sample over the workers.
//
// A job has one unclaimed shard in the queue at a time: claiming it queues the next. So a sample of
// any size costs a few rows of the table, and jobs take turns. These functions change `record`, and
// leave saving it to the caller.
#pragma once

#include <cstdint>
#include <string>

#include "absl/status/status.h"

#include "server/queue/job_record.h"
#include "server/queue/task_record.h"
#include "server/sql/database.h"

namespace tabgen {

// Starts the job's sampling stage.
absl::Status QueueSample(sql::Transaction& txn, JobRecord& record, const v1::ModelSummary& model);

// Pins the sample to `compute`, and queues the shard after this one.
absl::Status StartShard(sql::Transaction& txn, JobRecord& record, TaskRecord& shard,
                        const std::string& compute);

// Counts committed rows, and works out the rate and the time left over all shards.
void AddRows(JobRecord& record, int64_t rows, absl::Time now);

// After a shard is done, sends the job's next one to the back of the queue.
absl::Status YieldTurn(sql::Transaction& txn, const Ref& job);

}  // namespace tabgen
