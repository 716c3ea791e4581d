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
  // How long it is kept once it has ended.
  absl::Duration lifetime;
};

bool HasEnded(const v1::Job& job);

// Notified whenever the job changes.
std::string TopicOf(const Ref& job);

// Also locks the job.
absl::StatusOr<JobRecord> LoadJob(sql::Transaction& txn, const Ref& ref);

absl::Status InsertJob(sql::Transaction& txn, const JobRecord& record,
                       const std::string& request_id);

absl::Status SaveJob(sql::Transaction& txn, const JobRecord& record);

// Forgets which datasets and models the job needs.
absl::Status ClearNeeds(sql::Transaction& txn, const Ref& job);

// Saves the job in a final state and removes its tasks, which ends their leases. `cause` is OK for
// a success.
absl::Status EndJob(sql::Transaction& txn, JobRecord& record, v1::JobState state,
                    const absl::Status& cause);

}  // namespace tabgen
