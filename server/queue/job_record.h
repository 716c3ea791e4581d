// A row of the `jobs` table, and the ways in which a job ends.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"

#include "server/catalog/names.h"
#include "server/sql/database.h"
#include "tabgen/v1/job_service.pb.h"

namespace tabgen {

struct JobRecord {
  Ref ref() const { return {tenant, job.name()}; }

  std::string tenant;
  v1::Job job;
  // When its first shard was claimed.
  absl::Time sampling_time;
};

bool HasEnded(const v1::Job& job);

// The dataset that a job reads, or empty if it only samples.
const std::string& DatasetOf(const v1::JobSpec& spec);

// Notified whenever the job changes.
std::string TopicOf(const Ref& job);

absl::StatusOr<JobRecord> LoadJob(sql::Transaction& txn, const Ref& ref);

absl::Status InsertJob(sql::Transaction& txn, const JobRecord& record,
                       const std::string& request_id);

absl::Status SaveJob(sql::Transaction& txn, const JobRecord& record);

// Saves the job in a final state and removes its tasks, which ends their leases. `cause` is OK for
// a success.
absl::Status EndJob(sql::Transaction& txn, JobRecord& record, v1::JobState state,
                    const absl::Status& cause);

}  // namespace tabgen
