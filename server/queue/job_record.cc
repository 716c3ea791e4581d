#include "server/queue/job_record.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "spdlog/spdlog.h"

#include "core/status_macros.h"
#include "server/catalog/collection.h"
#include "server/catalog/proto_time.h"
#include "server/metrics/metrics.h"
#include "server/queue/task_record.h"

namespace tabgen {
namespace {

std::string DatasetStillNeeded(const v1::Job& job) {
  return HasEnded(job) || !job.model().empty() ? "" : DatasetOf(job.spec());
}

std::string ModelStillNeeded(const v1::Job& job) {
  if (HasEnded(job)) return "";
  return job.spec().has_train() ? job.spec().train().model() : job.spec().sample().model();
}

}  // namespace

bool HasEnded(const v1::Job& job) {
  return job.state() != v1::JOB_STATE_QUEUED && job.state() != v1::JOB_STATE_RUNNING;
}

const std::string& DatasetOf(const v1::JobSpec& spec) {
  return spec.has_profile() ? spec.profile().dataset() : spec.train().dataset();
}

std::string TopicOf(const Ref& job) { return absl::StrCat(job.tenant, "/", job.name); }

absl::StatusOr<JobRecord> LoadJob(sql::Transaction& txn, const Ref& ref) {
  JobRecord record = {.tenant = ref.tenant};
  ASSIGN_OR_RETURN(record.job, kJobs.Get(txn, ref));
  ASSIGN_OR_RETURN(const auto rows,
                   txn.Query("SELECT sampling_time FROM jobs WHERE tenant = $1 AND name = $2",
                             {ref.tenant, ref.name}));
  record.sampling_time = rows.front().Time(0);
  return record;
}

absl::Status InsertJob(sql::Transaction& txn, const JobRecord& record,
                       const std::string& request_id) {
  const v1::Job& job = record.job;
  return txn.Execute(
      "INSERT INTO jobs (tenant, name, create_time, body, request_id, dataset, model)"
      " VALUES ($1, $2, $3, $4, $5, $6, $7)",
      {record.tenant, job.name(), sql::Micros(txn.now()), sql::Bytes{job.SerializeAsString()},
       request_id, DatasetStillNeeded(job), ModelStillNeeded(job)});
}

absl::Status SaveJob(sql::Transaction& txn, const JobRecord& record) {
  const v1::Job& job = record.job;
  txn.Notify(TopicOf(record.ref()));
  return txn.Execute(
      "UPDATE jobs SET body = $1, dataset = $2, model = $3, sampling_time = $4"
      " WHERE tenant = $5 AND name = $6",
      {sql::Bytes{job.SerializeAsString()}, DatasetStillNeeded(job), ModelStillNeeded(job),
       sql::Micros(record.sampling_time), record.tenant, job.name()});
}

absl::Status EndJob(sql::Transaction& txn, JobRecord& record, v1::JobState state,
                    const absl::Status& cause) {
  v1::Job& job = record.job;
  ASSIGN_OR_RETURN(const auto tasks,
                   FindTasks(txn, "tenant = $1 AND job = $2", {record.tenant, job.name()}));
  for (const TaskRecord& task : tasks) RETURN_IF_ERROR(DeleteTask(txn, task));

  job.set_state(state);
  *job.mutable_end_time() = ToProto(txn.now());
  job.mutable_progress()->clear_time_left();
  if (!cause.ok()) {
    job.mutable_failure()->set_code(cause.raw_code());
    job.mutable_failure()->set_message(cause.message());
  }
  txn.AfterCommit([name = job.name(), state] {
    const std::string outcome =
        absl::AsciiStrToLower(absl::StripPrefix(v1::JobState_Name(state), "JOB_STATE_"));
    // A failure's message may quote the user's data, so it stays out of the log.
    spdlog::info("{} {}", name, outcome);
    CountJobEnd(outcome);
  });
  return SaveJob(txn, record);
}

}  // namespace tabgen
