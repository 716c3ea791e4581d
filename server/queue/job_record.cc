#include "server/queue/job_record.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "spdlog/spdlog.h"

#include "core/logging.h"
#include "core/status_macros.h"
#include "server/catalog/collection.h"
#include "server/catalog/proto_time.h"
#include "server/metrics/metrics.h"
#include "server/queue/task_record.h"

namespace tabgen {
namespace {

// A lifetime of this or more is for ever.
constexpr absl::Duration kForever = absl::Hours(1000 * 365 * 24);

void Announce(const Ref& job, v1::JobState state, absl::StatusCode code) {
  const std::string outcome =
      absl::AsciiStrToLower(absl::StripPrefix(v1::JobState_Name(state), "JOB_STATE_"));
  // A failure's message may quote the user's data, so it stays out of the log.
  const LogFields fields = {
      {"tenant", job.tenant}, {"job", job.name}, {"code", absl::StatusCodeToString(code)}};
  spdlog::info("the job has ended: {}", outcome);
  CountJobEnd(outcome);
}

}  // namespace

bool HasEnded(const v1::Job& job) {
  return job.state() != v1::JOB_STATE_QUEUED && job.state() != v1::JOB_STATE_RUNNING;
}

std::string TopicOf(const Ref& job) { return absl::StrCat(job.tenant, "/", job.name); }

absl::StatusOr<JobRecord> LoadJob(sql::Transaction& txn, const Ref& ref) {
  RETURN_IF_ERROR(kJobs.Check(ref.name));
  ASSIGN_OR_RETURN(const auto rows,
                   txn.Query(txn.Locking("SELECT body, sampling_time, lifetime FROM jobs"
                                         " WHERE tenant = $1 AND name = $2",
                                         sql::kWait),
                             {ref.tenant, ref.name}));
  if (rows.empty()) return kJobs.NotFound(ref.name);
  JobRecord record = {.tenant = ref.tenant,
                      .sampling_time = rows.front().Time(1),
                      .lifetime = absl::Microseconds(rows.front().Int(2))};
  ASSIGN_OR_RETURN(record.job, rows.front().Parse<v1::Job>(0));
  return record;
}

absl::Status InsertJob(sql::Transaction& txn, const JobRecord& record,
                       const std::string& request_id) {
  return txn.Execute(
      "INSERT INTO jobs (tenant, name, create_time, body, request_id, lifetime)"
      " VALUES ($1, $2, $3, $4, $5, $6)",
      {record.tenant, record.job.name(), sql::Micros(txn.now()),
       sql::Bytes{record.job.SerializeAsString()}, request_id,
       absl::ToInt64Microseconds(std::min(record.lifetime, kForever))});
}

absl::Status SaveJob(sql::Transaction& txn, const JobRecord& record) {
  txn.Notify(TopicOf(record.ref()));
  return txn.Execute(
      "UPDATE jobs SET body = $1, sampling_time = $2 WHERE tenant = $3 AND name = $4",
      {sql::Bytes{record.job.SerializeAsString()}, sql::Micros(record.sampling_time), record.tenant,
       record.job.name()});
}

absl::Status ClearNeeds(sql::Transaction& txn, const Ref& job) {
  return txn.Execute("DELETE FROM needs WHERE tenant = $1 AND job = $2", {job.tenant, job.name});
}

absl::Status EndJob(sql::Transaction& txn, JobRecord& record, v1::JobState state,
                    const absl::Status& cause) {
  v1::Job& job = record.job;
  ASSIGN_OR_RETURN(const auto tasks,
                   FindTasks(txn, "tenant = $1 AND job = $2", {record.tenant, job.name()}));
  for (const TaskRecord& task : tasks) RETURN_IF_ERROR(DeleteTask(txn, task));
  RETURN_IF_ERROR(ClearNeeds(txn, record.ref()));
  const absl::Time expire_time = txn.now() + record.lifetime;
  RETURN_IF_ERROR(txn.Execute("UPDATE jobs SET expire_time = $1 WHERE tenant = $2 AND name = $3",
                              {sql::Micros(expire_time), record.tenant, job.name()}));

  job.set_state(state);
  *job.mutable_end_time() = ToProto(txn.now());
  if (record.lifetime < kForever) *job.mutable_expire_time() = ToProto(expire_time);
  job.mutable_progress()->clear_time_left();
  job.mutable_progress()->clear_detail();
  if (!cause.ok()) {
    job.mutable_failure()->set_code(cause.raw_code());
    job.mutable_failure()->set_message(cause.message());
  }
  txn.AfterCommit([ref = record.ref(), state, code = cause.code()] { Announce(ref, state, code); });
  return SaveJob(txn, record);
}

}  // namespace tabgen
