#include "server/queue/attempt_end.h"

#include <utility>

#include "absl/strings/str_cat.h"

#include "core/status_macros.h"
#include "server/catalog/collection.h"
#include "server/catalog/objects.h"
#include "server/catalog/proto_time.h"
#include "server/catalog/reports.h"
#include "server/queue/job_record.h"
#include "server/queue/shards.h"

namespace tabgen {
namespace {

// Returns the output's size.
absl::StatusOr<int64_t> PublishOutput(sql::Transaction& txn, const TaskRecord& task,
                                      std::string_view role, const std::string& owner) {
  const Slot output = {task.AttemptOwner(), role};
  ASSIGN_OR_RETURN(const auto parts, ListParts(txn, output));
  if (parts.empty()) {
    return absl::FailedPreconditionError(
        absl::StrCat("the task cannot succeed before it has written its ", role));
  }
  RETURN_IF_ERROR(MoveObjects(txn, output, owner));
  return parts.front().count;
}

absl::Status PublishReport(sql::Transaction& txn, const TaskRecord& task, v1::Job& job) {
  job.set_report(ReportNameOf(job.name()));
  return PublishOutput(txn, task, role::kReport, job.name()).status();
}

absl::Status PublishModel(sql::Transaction& txn, const TaskRecord& task,
                          const v1::ModelSummary& summary, v1::Job& job) {
  if (summary.row_count() < 1 || summary.shard_rows() < 1) {
    return absl::InvalidArgumentError("a model's summary needs its row_count and shard_rows");
  }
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

// Ends the job if `task` was its last.
absl::Status Retire(sql::Transaction& txn, const TaskRecord& task, JobRecord& record) {
  RETURN_IF_ERROR(DeleteTask(txn, task));
  ASSIGN_OR_RETURN(const auto others,
                   FindTasks(txn, "tenant = $1 AND job = $2", {task.job.tenant, task.job.name}));
  if (others.empty()) return EndJob(txn, record, v1::JOB_STATE_SUCCEEDED, absl::OkStatus());
  RETURN_IF_ERROR(YieldTurn(txn, task.job));
  return SaveJob(txn, record);
}

absl::Status Requeue(sql::Transaction& txn, TaskRecord task, JobRecord& record) {
  if (task.HasCommittedAllRows()) return Retire(txn, task, record);
  RETURN_IF_ERROR(DiscardAllObjects(txn, task.AttemptOwner()));
  task.lease = {};
  RETURN_IF_ERROR(SaveTask(txn, task));
  ASSIGN_OR_RETURN(const auto running, FindTasks(txn, "tenant = $1 AND job = $2 AND token <> ''",
                                                 {task.job.tenant, task.job.name}));
  if (running.empty()) record.job.set_state(v1::JOB_STATE_QUEUED);
  return SaveJob(txn, record);
}

}  // namespace

absl::Status CompleteTask(sql::Transaction& txn, const TaskRecord& task,
                          const v1::TaskSuccess& success) {
  ASSIGN_OR_RETURN(JobRecord record, LoadJob(txn, task.job));
  if (task.kind != v1::TASK_KIND_SAMPLE) {
    RETURN_IF_ERROR(PublishReport(txn, task, record.job));
  } else if (!task.HasCommittedAllRows()) {
    return absl::FailedPreconditionError(absl::StrCat(
        "the shard cannot succeed before it has committed its rows up to ", task.end_row));
  }
  if (task.kind == v1::TASK_KIND_TRAIN) {
    RETURN_IF_ERROR(PublishModel(txn, task, success.model(), record.job));
    if (record.job.spec().has_sample()) RETURN_IF_ERROR(QueueSample(txn, record, success.model()));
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
