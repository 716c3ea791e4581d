#include "server/queue/attempt_end.h"

#include <utility>

#include "absl/strings/str_cat.h"

#include "core/status_macros.h"
#include "server/catalog/collection.h"
#include "server/catalog/model_transfer.h"
#include "server/catalog/objects.h"
#include "server/catalog/proto_time.h"
#include "server/catalog/reports.h"
#include "server/queue/job_record.h"
#include "server/queue/shards.h"
#include "server/queue/stages.h"

namespace tabgen {
namespace {

// Replaces what `owner` had in that role. Returns the output's size.
absl::StatusOr<int64_t> PublishOutput(sql::Transaction& txn, const TaskRecord& task,
                                      std::string_view role, const std::string& owner) {
  const Slot output = {task.AttemptOwner(), role};
  ASSIGN_OR_RETURN(const auto parts, ListParts(txn, output));
  if (parts.empty()) {
    return absl::FailedPreconditionError(
        absl::StrCat("the task cannot succeed before it has written its ", role));
  }
  RETURN_IF_ERROR(DiscardObjects(txn, {{task.job.tenant, owner}, role}));
  RETURN_IF_ERROR(MoveObjects(txn, output, owner));
  return parts.front().size_bytes;
}

absl::Status PublishReport(sql::Transaction& txn, const TaskRecord& task, v1::Job& job) {
  if (task.kind == v1::TASK_KIND_EVALUATE) {
    RETURN_IF_ERROR(PublishOutput(txn, task, role::kPage, job.name()).status());
  }
  job.set_report(ReportNameOf(job.name()));
  return PublishOutput(txn, task, role::kReport, job.name()).status();
}

absl::Status PublishModel(sql::Transaction& txn, const TaskRecord& task,
                          const v1::ModelSummary& summary, v1::Job& job) {
  RETURN_IF_ERROR(CheckSummary(summary));
  v1::Model model;
  model.set_name(job.spec().train().model());
  model.set_dataset(job.spec().train().dataset());
  model.set_job(job.name());
  *model.mutable_summary() = summary;
  *model.mutable_create_time() = ToProto(txn.now());
  for (const std::string_view role : {role::kManifest, role::kWeights}) {
    ASSIGN_OR_RETURN(const int64_t size, PublishOutput(txn, task, role, model.name()));
    model.set_size_bytes(model.size_bytes() + size);
  }
  job.set_model(model.name());
  return kModels.Insert(txn, task.job.tenant, model);
}

absl::Status CheckAllRowsCommitted(const TaskRecord& task, const v1::TaskSuccess& success) {
  const int64_t end = task.kind == v1::TASK_KIND_IMPUTE ? success.row_count() : task.end_row;
  if (task.next_row == end) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat("the task cannot succeed before it has committed its rows up to ", end));
}

// If `task` was its stage's last, begins the next stage or ends the job.
absl::Status Retire(sql::Transaction& txn, const TaskRecord& task, JobRecord& record) {
  RETURN_IF_ERROR(DeleteTask(txn, task));
  ASSIGN_OR_RETURN(const auto others, FindTasks(txn, "tenant = $1 AND job = $2 LIMIT 1",
                                                {task.job.tenant, task.job.name}));
  if (!others.empty()) {
    RETURN_IF_ERROR(YieldTurn(txn, task.job));
    return SaveJob(txn, record);
  }
  if (task.MakesRows()) record.job.set_rows_complete(true);
  if (StagesAfter(record.job.spec(), task.kind).empty()) {
    return EndJob(txn, record, v1::JOB_STATE_SUCCEEDED, absl::OkStatus());
  }
  RETURN_IF_ERROR(QueueNextStage(txn, record, task.kind));
  return SaveJob(txn, record);
}

absl::Status Requeue(sql::Transaction& txn, TaskRecord task, JobRecord& record) {
  if (task.HasCommittedAllRows()) return Retire(txn, task, record);
  RETURN_IF_ERROR(DiscardAllObjects(txn, task.AttemptOwner()));
  task.lease = {};
  RETURN_IF_ERROR(SaveTask(txn, task));
  ASSIGN_OR_RETURN(const auto running,
                   FindTasks(txn, "tenant = $1 AND job = $2 AND token <> '' LIMIT 1",
                             {task.job.tenant, task.job.name}));
  if (running.empty()) record.job.set_state(v1::JOB_STATE_QUEUED);
  return SaveJob(txn, record);
}

}  // namespace

absl::Status CompleteTask(sql::Transaction& txn, const TaskRecord& task,
                          const v1::TaskSuccess& success) {
  ASSIGN_OR_RETURN(JobRecord record, LoadJob(txn, task.job));
  RETURN_IF_ERROR(task.MakesRows() ? CheckAllRowsCommitted(task, success)
                                   : PublishReport(txn, task, record.job));
  if (task.kind == v1::TASK_KIND_TRAIN) {
    RETURN_IF_ERROR(PublishModel(txn, task, success.model(), record.job));
  }
  return Retire(txn, task, record);
}

absl::Status ReleaseTask(sql::Transaction& txn, TaskRecord task) {
  ASSIGN_OR_RETURN(JobRecord record, LoadJob(txn, task.job));
  --task.attempts;
  return Requeue(txn, std::move(task), record);
}

absl::Status RetryTask(sql::Transaction& txn, TaskRecord task, const absl::Status& cause,
                       absl::Duration delay) {
  ASSIGN_OR_RETURN(JobRecord record, LoadJob(txn, task.job));
  record.job.set_failed_attempts(record.job.failed_attempts() + 1);
  if (task.attempts >= kMaxAttempts && !task.HasCommittedAllRows()) {
    return EndJob(txn, record, v1::JOB_STATE_FAILED,
                  absl::Status(cause.code(), absl::StrCat("gave up after ", kMaxAttempts,
                                                          " attempts: ", cause.message())));
  }
  // Without a delay the task keeps its place at the front of the queue.
  if (delay > absl::ZeroDuration()) task.ready_time = txn.now() + delay;
  return Requeue(txn, std::move(task), record);
}

absl::Status FailTask(sql::Transaction& txn, const TaskRecord& task, const absl::Status& cause) {
  ASSIGN_OR_RETURN(JobRecord record, LoadJob(txn, task.job));
  return EndJob(txn, record, v1::JOB_STATE_FAILED, cause);
}

}  // namespace tabgen
