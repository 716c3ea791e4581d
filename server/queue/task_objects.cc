#include "server/queue/task_objects.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "absl/strings/str_cat.h"

#include "core/status_macros.h"
#include "server/metrics/metrics.h"
#include "server/queue/attempt_end.h"
#include "server/queue/job_record.h"
#include "server/queue/job_spec.h"
#include "server/queue/shards.h"
#include "server/queue/stages.h"
#include "server/queue/task_record.h"

namespace tabgen {
namespace {

absl::Status Denied(const TaskRecord& task, std::string_view verb, v1::ObjectRole role) {
  return absl::PermissionDeniedError(
      absl::StrCat("a ", KindName(task.kind), " task cannot ", verb, " ", ObjectRole_Name(role)));
}

// Nothing if the task has no input in that role.
std::optional<Slot> InputSlot(const TaskRecord& task, const v1::JobSpec& spec, v1::ObjectRole role,
                              int64_t index) {
  const StageInputs inputs = InputsOf(spec, task.kind);
  const bool follows_training = task.kind == v1::TASK_KIND_EVALUATE && spec.has_train();
  const auto of = [&](const std::string& name, std::string_view part) -> std::optional<Slot> {
    if (name.empty()) return std::nullopt;
    return Slot{{task.job.tenant, name}, part};
  };
  const auto one_of = [&](const std::vector<std::string>& names) {
    return of(index < std::ssize(names) ? names[index] : "", role::kDataset);
  };
  switch (role) {
    case v1::OBJECT_ROLE_DATASET:
      return of(inputs.dataset, role::kDataset);
    case v1::OBJECT_ROLE_HOLDOUT:
      return of(inputs.holdout, role::kDataset);
    case v1::OBJECT_ROLE_SYNTHETIC:
      return one_of(inputs.synthetic);
    case v1::OBJECT_ROLE_BASE_MODEL_FILE:
      return one_of(inputs.base_model_files);
    case v1::OBJECT_ROLE_MANIFEST:
      return of(inputs.model, role::kManifest);
    case v1::OBJECT_ROLE_WEIGHTS:
      return of(task.MakesRows() ? inputs.model : "", role::kWeights);
    case v1::OBJECT_ROLE_CHECKPOINT:
      return of(task.kind == v1::TASK_KIND_TRAIN ? task.TaskOwner().name : "", role::kCheckpoint);
    case v1::OBJECT_ROLE_REPORT:
      return of(follows_training ? task.job.name : "", role::kReport);
    case v1::OBJECT_ROLE_ROWS:
      return of(follows_training ? task.job.name : "", role::kRows);
    default:
      return std::nullopt;
  }
}

absl::StatusOr<std::vector<Part>> FindInput(sql::Transaction& txn,
                                            const v1::ReadObjectRequest& request) {
  if (request.index() < 0) return absl::InvalidArgumentError("an index must not be negative");
  ASSIGN_OR_RETURN(const TaskRecord task, LeasedTask(txn, request.lease()));
  ASSIGN_OR_RETURN(const JobRecord record, LoadJob(txn, task.job));
  const auto slot = InputSlot(task, record.job.spec(), request.role(), request.index());
  if (!slot.has_value()) return Denied(task, "read", request.role());
  return slot->role == role::kRows ? NthPart(txn, *slot, request.index()) : ListParts(txn, *slot);
}

absl::StatusOr<Slot> OutputSlot(const TaskRecord& task, v1::ObjectRole role) {
  if (!task.MakesRows() && role == v1::OBJECT_ROLE_REPORT) {
    return Slot{task.AttemptOwner(), role::kReport};
  }
  if (task.kind == v1::TASK_KIND_EVALUATE && role == v1::OBJECT_ROLE_REPORT_PAGE) {
    return Slot{task.AttemptOwner(), role::kPage};
  }
  if (task.kind == v1::TASK_KIND_TRAIN) {
    if (role == v1::OBJECT_ROLE_CHECKPOINT) return Slot{task.TaskOwner(), role::kCheckpoint};
    if (role == v1::OBJECT_ROLE_MANIFEST) return Slot{task.AttemptOwner(), role::kManifest};
    if (role == v1::OBJECT_ROLE_WEIGHTS) return Slot{task.AttemptOwner(), role::kWeights};
  }
  return Denied(task, "write", role);
}

absl::StatusOr<TaskRecord> ReadLeasedTask(Storage& storage, const v1::Lease& lease) {
  return storage.database->Read([&](sql::Transaction& txn) { return LeasedTask(txn, lease); });
}

absl::Status AttachChunk(sql::Transaction& txn, const Tenant& tenant,
                         const v1::CommitRowsRequest& request, Draft& chunk) {
  ASSIGN_OR_RETURN(TaskRecord task, LeasedTask(txn, request.lease()));
  const int64_t first = request.row_offset();
  const int64_t count = request.row_count();
  if (first != task.next_row || count < 1 || count > task.end_row - first) {
    ASSIGN_OR_RETURN(const auto earlier, FindPart(txn, {task.job, role::kRows}, first));
    if (earlier.has_value() && earlier->first == first && earlier->count == count) {
      return absl::OkStatus();
    }
    return absl::OutOfRangeError(absl::StrCat("the task's next rows are [", task.next_row, ", ",
                                              task.end_row, "), so it cannot commit ", count,
                                              " rows from ", first));
  }
  ASSIGN_OR_RETURN(JobRecord record, LoadJob(txn, task.job));
  absl::Status allowed =
      CheckRowQuota(tenant, std::max(first + count, record.job.spec().sample().rows()));
  if (allowed.ok()) allowed = CheckRoomFor(txn, tenant, chunk.size());
  // The worker hears of it with its next call, as it would of a cancellation.
  if (absl::IsResourceExhausted(allowed)) return FailTask(txn, task, allowed);
  RETURN_IF_ERROR(allowed);

  RETURN_IF_ERROR(chunk.Attach(txn, task.job, first, count));
  task.next_row += count;
  RETURN_IF_ERROR(SaveTask(txn, task));
  record.job.set_row_count(record.job.row_count() + count);
  if (task.kind == v1::TASK_KIND_SAMPLE) UpdateSampleProgress(record, txn.now());
  txn.AfterCommit([count] { CountCommittedRows(count); });
  return SaveJob(txn, record);
}

}  // namespace

absl::Status ReadInput(Storage& storage, const v1::ReadObjectRequest& request, ByteSink sink) {
  ASSIGN_OR_RETURN(const auto parts, storage.database->Read([&](sql::Transaction& txn) {
    return FindInput(txn, request);
  }));
  if (parts.empty()) {
    return absl::NotFoundError(absl::StrCat("the task has no ", ObjectRole_Name(request.role())));
  }
  for (const Part& part : parts) RETURN_IF_ERROR(SendPart(storage.store, part, sink));
  return absl::OkStatus();
}

absl::StatusOr<TaskOutput> TaskOutput::Begin(Storage& storage,
                                             const v1::WriteObjectRequest& header) {
  ASSIGN_OR_RETURN(const TaskRecord task, ReadLeasedTask(storage, header.lease()));
  TaskOutput output;
  output.database_ = storage.database.get();
  output.lease_ = header.lease();
  output.size_ = header.size_bytes();
  ASSIGN_OR_RETURN(output.slot_, OutputSlot(task, header.role()));
  ASSIGN_OR_RETURN(output.draft_,
                   Draft::Begin(storage, task.job.tenant, output.slot_.role, IdOf(task.job.name)));
  return output;
}

absl::Status TaskOutput::Commit() {
  if (draft_->size() != size_) {
    return absl::DataLossError(absl::StrCat("the object has ", draft_->size(), " bytes and not ",
                                            size_, "; send it again"));
  }
  RETURN_IF_ERROR(draft_->Seal());
  return database_->Write([&](sql::Transaction& txn) {
    RETURN_IF_ERROR(LeasedTask(txn, lease_).status());
    RETURN_IF_ERROR(DiscardObjects(txn, slot_));
    return draft_->Attach(txn, slot_.owner, 0, 1);
  });
}

absl::Status CommitRows(Storage& storage, const Policy& policy,
                        const v1::CommitRowsRequest& request) {
  ASSIGN_OR_RETURN(const TaskRecord task, ReadLeasedTask(storage, request.lease()));
  ASSIGN_OR_RETURN(const auto chunk,
                   Draft::Begin(storage, task.job.tenant, role::kRows, IdOf(task.job.name)));
  RETURN_IF_ERROR(chunk->Append(request.chunk()));
  RETURN_IF_ERROR(chunk->Seal());
  return storage.database->Write([&](sql::Transaction& txn) {
    return AttachChunk(txn, policy.Find(task.job.tenant), request, *chunk);
  });
}

}  // namespace tabgen
