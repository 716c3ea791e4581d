#include "server/queue/leases.h"

#include <utility>
#include <vector>

#include "spdlog/spdlog.h"

#include "core/logging.h"
#include "core/status_macros.h"
#include "server/catalog/proto_time.h"
#include "server/metrics/metrics.h"
#include "server/queue/attempt_end.h"
#include "server/queue/job_record.h"
#include "server/queue/scheduler.h"
#include "server/queue/shards.h"
#include "server/queue/task_message.h"
#include "server/queue/task_record.h"

namespace tabgen {
namespace {

// After a passing error, the wait for each attempt so far.
constexpr absl::Duration kRetryDelay = absl::Seconds(1);

absl::Status CheckClaim(const v1::ClaimTaskRequest& request) {
  if (request.worker_id().empty() || request.kinds().empty()) {
    return absl::InvalidArgumentError("a claim needs a worker_id and the kinds of task to take");
  }
  RETURN_IF_ERROR(CheckKey("worker_id", request.worker_id()));
  RETURN_IF_ERROR(CheckKey("compute", request.compute()));
  return CheckKey("request_id", request.request_id());
}

struct Prospects {
  // The task that an earlier call with this `request_id` got, if any.
  std::vector<TaskRecord> earlier;
  std::vector<Tenant> tenants;
};

absl::StatusOr<Prospects> Survey(sql::Transaction& txn, const Policy& policy,
                                 const v1::ClaimTaskRequest& request) {
  Prospects prospects;
  ASSIGN_OR_RETURN(prospects.earlier,
                   FindTasks(txn, "token <> '' AND worker = $1 AND claim_request = $2 AND $2 <> ''",
                             {request.worker_id(), request.request_id()}));
  ASSIGN_OR_RETURN(prospects.tenants, WaitingTenants(txn, policy, request));
  return prospects;
}

void Announce(const TaskRecord& task, absl::Duration wait, bool job_was_waiting) {
  CountClaim(KindName(task.kind), wait);
  if (!job_was_waiting) return;
  const LogFields fields = {
      {"tenant", task.job.tenant}, {"job", task.job.name}, {"worker", task.lease.worker}};
  spdlog::info("attempt {} to {}", task.attempts, KindName(task.kind));
}

absl::Status StartAttempt(sql::Transaction& txn, const v1::ClaimTaskRequest& request,
                          TaskRecord& task, JobRecord& record) {
  ++task.attempts;
  task.lease = {.token = RandomId() + RandomId(),
                .worker = request.worker_id(),
                .claim_request = request.request_id(),
                .activity_time = txn.now()};
  if (task.MakesRows()) {
    // Another device or precision would draw other rows from the same seed.
    task.compute = request.compute();
    task.device = DeviceOf(task.compute);
  }
  if (task.kind == v1::TASK_KIND_SAMPLE) RETURN_IF_ERROR(StartShard(txn, record, task));
  txn.AfterCommit([task, wait = txn.now() - task.ready_time, state = record.job.state()] {
    Announce(task, wait, state == v1::JOB_STATE_QUEUED);
  });
  record.job.set_state(v1::JOB_STATE_RUNNING);
  record.job.mutable_progress()->clear_detail();
  return SaveJob(txn, record);
}

absl::Status RecordProgress(sql::Transaction& txn, const Ref& job,
                            const v1::HeartbeatRequest& request) {
  for (const v1::Validation& validation : request.validations()) {
    // An attempt that resumes from a checkpoint repeats steps that watchers have seen.
    RETURN_IF_ERROR(txn.Execute(
        "INSERT INTO validations VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
        {job.tenant, job.name, validation.step(), sql::Bytes{validation.SerializeAsString()}}));
  }
  ASSIGN_OR_RETURN(JobRecord record, LoadJob(txn, job));
  if (request.progress().phase() != v1::PHASE_UNSPECIFIED) {
    *record.job.mutable_progress() = request.progress();
  }
  return SaveJob(txn, record);
}

absl::Status ToStatus(const v1::Failure& failure) {
  const bool is_error =
      failure.code() > 0 && failure.code() <= static_cast<int>(absl::StatusCode::kUnauthenticated);
  return absl::Status(
      is_error ? static_cast<absl::StatusCode>(failure.code()) : absl::StatusCode::kUnknown,
      failure.message());
}

absl::Status EndAttempt(sql::Transaction& txn, const TaskRecord& task,
                        const v1::FinishTaskRequest& request) {
  if (request.has_success()) return CompleteTask(txn, task, request.success());
  if (request.has_release()) return ReleaseTask(txn, task);
  if (!request.has_failure()) return absl::InvalidArgumentError("an attempt needs an outcome");
  const absl::Status cause = ToStatus(request.failure().failure());
  return request.failure().retryable() ? RetryTask(txn, task, cause, kRetryDelay * task.attempts)
                                       : FailTask(txn, task, cause);
}

}  // namespace

absl::StatusOr<std::optional<v1::Task>> Leases::Claim(const Policy& policy,
                                                      const v1::ClaimTaskRequest& request) {
  using Result = absl::StatusOr<std::optional<v1::Task>>;
  RETURN_IF_ERROR(CheckClaim(request));
  ASSIGN_OR_RETURN(const Prospects prospects, database_.Read([&](sql::Transaction& txn) {
    return Survey(txn, policy, request);
  }));
  // If a crash undoes a claim, its token is simply not current.
  for (const TaskRecord& earlier : prospects.earlier) {
    Result granted = database_.WriteUnsynced([&](sql::Transaction& txn) -> Result {
      ASSIGN_OR_RETURN(auto task, LockTask(txn, earlier.id));
      if (task.has_value() && task->lease.token != earlier.lease.token) return std::nullopt;
      return Grant(txn, request, std::move(task));
    });
    if (!granted.ok() || granted->has_value()) return granted;
  }
  for (const Tenant& tenant : prospects.tenants) {
    Result granted = database_.WriteUnsynced([&](sql::Transaction& txn) -> Result {
      ASSIGN_OR_RETURN(auto task, TakeTask(txn, tenant, request));
      return Grant(txn, request, std::move(task));
    });
    if (!granted.ok() || granted->has_value()) return granted;
  }
  return std::nullopt;
}

absl::StatusOr<std::optional<v1::Task>> Leases::Grant(sql::Transaction& txn,
                                                      const v1::ClaimTaskRequest& request,
                                                      std::optional<TaskRecord> task) const {
  if (!task.has_value()) return std::nullopt;
  ASSIGN_OR_RETURN(JobRecord record, LoadJob(txn, task->job));
  if (task->lease.token.empty()) RETURN_IF_ERROR(StartAttempt(txn, request, *task, record));
  RETURN_IF_ERROR(Renew(txn, *task));
  ASSIGN_OR_RETURN(v1::Task message, DescribeTask(txn, *task, record.job.spec()));
  *message.mutable_lease_duration() = ToProto(terms_.duration);
  RETURN_IF_ERROR(RecordService(txn, *task));
  return message;
}

absl::Status Leases::Renew(sql::Transaction& txn, TaskRecord& task) const {
  task.lease.expire_time = txn.now() + terms_.duration;
  task.lease.server = terms_.server;
  return SaveTask(txn, task);
}

absl::Status Leases::Heartbeat(const v1::HeartbeatRequest& request) {
  return database_.WriteUnsynced([&](sql::Transaction& txn) -> absl::Status {
    ASSIGN_OR_RETURN(TaskRecord task, LeasedTask(txn, request.lease()));
    if (request.activity() > task.lease.activity) {
      task.lease.activity = request.activity();
      task.lease.activity_time = txn.now();
    }
    RETURN_IF_ERROR(Renew(txn, task));
    // A shard knows only its own share, so a sample's progress comes from its committed rows.
    if (task.kind == v1::TASK_KIND_SAMPLE) return absl::OkStatus();
    return RecordProgress(txn, task.job, request);
  });
}

absl::Status Leases::Finish(const v1::FinishTaskRequest& request) {
  const auto finish = [&](sql::Transaction& txn) -> absl::Status {
    const std::string& token = request.lease().token();
    ASSIGN_OR_RETURN(const auto earlier,
                     txn.Query("SELECT 1 FROM finished_attempts WHERE token = $1", {token}));
    if (!earlier.empty()) return absl::OkStatus();
    ASSIGN_OR_RETURN(const TaskRecord task, LeasedTask(txn, request.lease()));
    RETURN_IF_ERROR(EndAttempt(txn, task, request));
    return txn.Execute("INSERT INTO finished_attempts VALUES ($1, $2, $3)",
                       {token, task.job.tenant, task.job.name});
  };
  // A shard whose rows are all on the disk is done even if a power cut undoes this call.
  const auto task =
      database_.Read([&](sql::Transaction& txn) { return LeasedTask(txn, request.lease()); });
  return task.ok() && task->HasCommittedAllRows() && request.has_success()
             ? database_.WriteUnsynced(finish)
             : database_.Write(finish);
}

}  // namespace tabgen
