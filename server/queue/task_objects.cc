#include "server/queue/task_objects.h"

#include <vector>

#include "absl/strings/str_cat.h"

#include "core/status_macros.h"
#include "server/metrics/metrics.h"
#include "server/queue/job_record.h"
#include "server/queue/shards.h"
#include "server/queue/task_record.h"

namespace tabgen {
namespace {

absl::Status Denied(const TaskRecord& task, std::string_view verb, v1::ObjectRole role) {
  return absl::PermissionDeniedError(
      absl::StrCat("a ", KindName(task.kind), " task cannot ", verb, " ", ObjectRole_Name(role)));
}

absl::StatusOr<Slot> InputSlot(const TaskRecord& task, const v1::JobSpec& spec,
                               v1::ObjectRole role) {
  if (task.kind == v1::TASK_KIND_SAMPLE) {
    const Ref model = {task.job.tenant, spec.sample().model()};
    if (role == v1::OBJECT_ROLE_MANIFEST) return Slot{model, role::kManifest};
    if (role == v1::OBJECT_ROLE_WEIGHTS) return Slot{model, role::kWeights};
  } else if (role == v1::OBJECT_ROLE_DATASET) {
    return Slot{{task.job.tenant, DatasetOf(spec)}, role::kDataset};
  } else if (role == v1::OBJECT_ROLE_CHECKPOINT) {
    return Slot{task.TaskOwner(), role::kCheckpoint};
  }
  return Denied(task, "read", role);
}

absl::StatusOr<Slot> OutputSlot(const TaskRecord& task, v1::ObjectRole role) {
  if (task.kind != v1::TASK_KIND_SAMPLE && role == v1::OBJECT_ROLE_REPORT) {
    return Slot{task.AttemptOwner(), role::kReport};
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

absl::Status AttachChunk(sql::Transaction& txn, const v1::CommitRowsRequest& request,
                         Draft& chunk) {
  ASSIGN_OR_RETURN(TaskRecord shard, LeasedTask(txn, request.lease()));
  const int64_t first = request.row_offset();
  const int64_t count = request.row_count();
  ASSIGN_OR_RETURN(const auto earlier, FindPart(txn, {shard.job, role::kRows}, first));
  if (earlier.has_value() && earlier->first == first && earlier->count == count) {
    return absl::OkStatus();
  }
  if (first != shard.next_row || count < 1 || count > shard.end_row - first) {
    return absl::OutOfRangeError(absl::StrCat("the task's next rows are [", shard.next_row, ", ",
                                              shard.end_row, "), so it cannot commit ", count,
                                              " rows from ", first));
  }
  RETURN_IF_ERROR(chunk.Attach(txn, shard.job, first, count));
  shard.next_row += count;
  RETURN_IF_ERROR(SaveTask(txn, shard));
  ASSIGN_OR_RETURN(JobRecord record, LoadJob(txn, shard.job));
  AddRows(record, count, txn.now());
  txn.AfterCommit([count] { CountCommittedRows(count); });
  return SaveJob(txn, record);
}

}  // namespace

absl::Status ReadInput(Storage& storage, const v1::Lease& lease, v1::ObjectRole role,
                       ByteSink sink) {
  const auto find_parts = [&](sql::Transaction& txn) -> absl::StatusOr<std::vector<Part>> {
    ASSIGN_OR_RETURN(const TaskRecord task, LeasedTask(txn, lease));
    ASSIGN_OR_RETURN(const JobRecord record, LoadJob(txn, task.job));
    ASSIGN_OR_RETURN(const Slot slot, InputSlot(task, record.job.spec(), role));
    return ListParts(txn, slot);
  };
  ASSIGN_OR_RETURN(const auto parts, storage.database->Read(find_parts));
  if (parts.empty()) {
    return absl::NotFoundError(absl::StrCat("the task has no ", ObjectRole_Name(role)));
  }
  for (const Part& part : parts) RETURN_IF_ERROR(storage.store.Read(part.key, sink));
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
    return draft_->Attach(txn, slot_.owner, 0, size_);
  });
}

absl::Status CommitRows(Storage& storage, const v1::CommitRowsRequest& request) {
  ASSIGN_OR_RETURN(const TaskRecord task, ReadLeasedTask(storage, request.lease()));
  ASSIGN_OR_RETURN(const auto chunk,
                   Draft::Begin(storage, task.job.tenant, role::kRows, IdOf(task.job.name)));
  RETURN_IF_ERROR(chunk->Append(request.chunk()));
  RETURN_IF_ERROR(chunk->Seal());
  return storage.database->Write(
      [&](sql::Transaction& txn) { return AttachChunk(txn, request, *chunk); });
}

}  // namespace tabgen
