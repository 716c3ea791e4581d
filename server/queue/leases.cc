#include "server/queue/leases.h"

#include <algorithm>
#include <utility>

#include "spdlog/spdlog.h"

#include "core/status_macros.h"
#include "server/catalog/collection.h"
#include "server/catalog/proto_time.h"
#include "server/queue/attempt_end.h"
#include "server/queue/job_record.h"
#include "server/queue/shards.h"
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

// The task that an earlier call with this `request_id` got, or else the longest-waiting one.
absl::StatusOr<std::optional<TaskRecord>> ChooseTask(sql::Transaction& txn,
                                                     const v1::ClaimTaskRequest& request) {
  ASSIGN_OR_RETURN(auto candidates,
                   FindTasks(txn, "token <> '' AND worker = $1 AND claim_request = $2 AND $2 <> ''",
                             {request.worker_id(), request.request_id()}));
  if (!candidates.empty()) return std::move(candidates.front());
  for (const v1::TaskKind kind : kTaskKinds) {
    if (std::ranges::count(request.kinds(), kind) == 0) continue;
    ASSIGN_OR_RETURN(auto oldest, FindTasks(txn,
                                            "token = '' AND kind = $1 AND ready_time <= $2"
                                            " AND compute IN ('', $3) ORDER BY ready_time LIMIT 1",
                                            {kind, sql::Micros(txn.now()), request.compute()}));
    if (!oldest.empty()) candidates.push_back(std::move(oldest.front()));
  }
  if (candidates.empty()) return std::nullopt;
  return std::move(*std::ranges::min_element(candidates, {}, &TaskRecord::ready_time));
}

absl::Status StartAttempt(sql::Transaction& txn, const v1::ClaimTaskRequest& request,
                          TaskRecord& task, JobRecord& record) {
  ++task.attempts;
  task.lease = {.token = RandomId() + RandomId(),
                .worker = request.worker_id(),
                .claim_request = request.request_id(),
                .activity_time = txn.now()};
  if (task.kind == v1::TASK_KIND_SAMPLE) {
    RETURN_IF_ERROR(StartShard(txn, record, task, request.compute()));
  }
  if (record.job.state() == v1::JOB_STATE_QUEUED) {
    txn.AfterCommit([task] {
      spdlog::info("{}: {} on worker {}, attempt {}", task.job.name, KindName(task.kind),
                   task.lease.worker, task.attempts);
    });
  }
  record.job.set_state(v1::JOB_STATE_RUNNING);
  return SaveJob(txn, record);
}

absl::StatusOr<v1::Task> Describe(sql::Transaction& txn, const TaskRecord& task,
                                  const v1::JobSpec& spec) {
  v1::Task message;
  message.set_job(task.job.name);
  message.mutable_lease()->set_task_id(task.id);
  message.mutable_lease()->set_token(task.lease.token);
  if (task.kind == v1::TASK_KIND_SAMPLE) {
    ASSIGN_OR_RETURN(const v1::Model model,
                     kModels.Get(txn, {task.job.tenant, spec.sample().model()}));
    v1::SampleTask& sample = *message.mutable_sample();
    *sample.mutable_spec() = spec.sample();
    sample.set_begin_row(task.next_row);
    sample.set_end_row(task.end_row);
    sample.set_model_key(task.job.tenant + "-" + std::string(IdOf(model.job())));
    return message;
  }
  ASSIGN_OR_RETURN(v1::Dataset dataset, kDatasets.Get(txn, {task.job.tenant, DatasetOf(spec)}));
  if (task.kind == v1::TASK_KIND_TRAIN) {
    *message.mutable_train()->mutable_spec() = spec.train();
    *message.mutable_train()->mutable_dataset() = std::move(dataset);
  } else {
    *message.mutable_profile()->mutable_spec() = spec.profile();
    *message.mutable_profile()->mutable_dataset() = std::move(dataset);
  }
  return message;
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
  if (request.has_progress()) *record.job.mutable_progress() = request.progress();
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

absl::StatusOr<std::optional<v1::Task>> Leases::Claim(const v1::ClaimTaskRequest& request) {
  RETURN_IF_ERROR(CheckClaim(request));
  // If a power cut undoes a claim, its token is simply not current.
  return database_.WriteUnsynced(
      [&](sql::Transaction& txn) -> absl::StatusOr<std::optional<v1::Task>> {
        ASSIGN_OR_RETURN(std::optional<TaskRecord> task, ChooseTask(txn, request));
        if (!task.has_value()) return std::nullopt;
        ASSIGN_OR_RETURN(JobRecord record, LoadJob(txn, task->job));
        if (task->lease.token.empty()) RETURN_IF_ERROR(StartAttempt(txn, request, *task, record));
        task->lease.expire_time = txn.now() + lease_duration_;
        RETURN_IF_ERROR(SaveTask(txn, *task));
        ASSIGN_OR_RETURN(v1::Task message, Describe(txn, *task, record.job.spec()));
        *message.mutable_lease_duration() = ToProto(lease_duration_);
        return message;
      });
}

absl::Status Leases::Heartbeat(const v1::HeartbeatRequest& request) {
  return database_.WriteUnsynced([&](sql::Transaction& txn) -> absl::Status {
    ASSIGN_OR_RETURN(TaskRecord task, LeasedTask(txn, request.lease()));
    task.lease.expire_time = txn.now() + lease_duration_;
    task.lease.excused = false;
    if (request.activity() > task.lease.activity) {
      task.lease.activity = request.activity();
      task.lease.activity_time = txn.now();
    }
    RETURN_IF_ERROR(SaveTask(txn, task));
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
