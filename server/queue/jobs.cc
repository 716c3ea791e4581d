#include "server/queue/jobs.h"

#include <string_view>

#include "absl/random/random.h"
#include "absl/strings/str_cat.h"

#include "core/status_macros.h"
#include "server/catalog/collection.h"
#include "server/catalog/objects.h"
#include "server/catalog/proto_time.h"
#include "server/catalog/upload.h"
#include "server/queue/job_record.h"
#include "server/queue/job_spec.h"
#include "server/queue/shards.h"
#include "server/queue/task_record.h"

namespace tabgen {
namespace {

void FillDefaults(v1::Job& job) {
  v1::JobSpec& spec = *job.mutable_spec();
  if (spec.has_train() && spec.train().model().empty()) {
    spec.mutable_train()->set_model(absl::StrCat("models/", IdOf(job.name())));
  }
  if (!spec.has_sample()) return;
  if (spec.has_train()) spec.mutable_sample()->set_model(spec.train().model());
  if (!spec.sample().has_seed()) {
    // 32 bits are easy to type again, and survive languages whose numbers are doubles.
    spec.mutable_sample()->set_seed(absl::Uniform<uint32_t>(absl::BitGen()));
  }
}

absl::Status CheckModelNameIsFree(sql::Transaction& txn, const Ref& model) {
  ASSIGN_OR_RETURN(const auto holders,
                   txn.Query("SELECT name FROM models WHERE tenant = $1 AND name = $2 UNION ALL"
                             " SELECT name FROM jobs WHERE tenant = $1 AND model = $2",
                             {model.tenant, model.name}));
  if (holders.empty()) return absl::OkStatus();
  const std::string& holder = holders.front().Text(0);
  return absl::AlreadyExistsError(
      holder == model.name
          ? absl::StrCat(model.name, " exists already; choose another name, or delete it first")
          : absl::StrCat(holder, " is already training ", model.name,
                         "; choose another name, or cancel that job"));
}

absl::Status QueueFirstStage(sql::Transaction& txn, JobRecord& record) {
  const v1::JobSpec& spec = record.job.spec();
  if (!spec.has_profile() && !spec.has_train()) {
    ASSIGN_OR_RETURN(const v1::Model model,
                     kModels.Get(txn, {record.tenant, spec.sample().model()}));
    return QueueSample(txn, record, model.summary());
  }
  RETURN_IF_ERROR(kDatasets.Get(txn, {record.tenant, DatasetOf(spec)}).status());
  if (spec.has_train()) {
    RETURN_IF_ERROR(CheckModelNameIsFree(txn, {record.tenant, spec.train().model()}));
  }
  return SaveTask(txn, {.job = record.ref(),
                        .kind = spec.has_train() ? v1::TASK_KIND_TRAIN : v1::TASK_KIND_PROFILE,
                        .ready_time = txn.now()});
}

absl::StatusOr<v1::Job> Cancel(sql::Transaction& txn, const Ref& job, std::string_view reason) {
  ASSIGN_OR_RETURN(JobRecord record, LoadJob(txn, job));
  if (!HasEnded(record.job)) {
    RETURN_IF_ERROR(EndJob(txn, record, v1::JOB_STATE_CANCELLED,
                           absl::CancelledError(absl::StrCat(job.name, " was cancelled", reason))));
  }
  return record.job;
}

// `column` is `dataset` or `model`.
absl::Status CancelDependants(sql::Transaction& txn, std::string_view column, const Ref& needed) {
  ASSIGN_OR_RETURN(const auto rows, txn.Query(absl::StrCat("SELECT name FROM jobs WHERE tenant = $1"
                                                           " AND ",
                                                           column, " = $2"),
                                              {needed.tenant, needed.name}));
  const std::string reason = absl::StrCat(" because ", needed.name, " was deleted");
  for (const sql::Row& row : rows) {
    RETURN_IF_ERROR(Cancel(txn, {needed.tenant, row.Text(0)}, reason).status());
  }
  return absl::OkStatus();
}

absl::Status WriteAndCollect(Storage& storage,
                             absl::FunctionRef<absl::Status(sql::Transaction&)> deletion) {
  RETURN_IF_ERROR(storage.database->Write(deletion));
  // The deletion stands even if the store is out: the next collection removes the bytes.
  CollectGarbage(storage).IgnoreError();
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::Job> CreateJob(Storage& storage, const std::string& tenant,
                                  const v1::CreateJobRequest& request) {
  RETURN_IF_ERROR(CheckKey("request_id", request.request_id()));
  RETURN_IF_ERROR(CheckJobSpec(request.spec()));
  const std::string request_id = request.request_id().empty() ? RandomId() : request.request_id();
  return storage.database->Write([&](sql::Transaction& txn) -> absl::StatusOr<v1::Job> {
    ASSIGN_OR_RETURN(const auto earlier,
                     txn.Query("SELECT body FROM jobs WHERE tenant = $1 AND request_id = $2",
                               {tenant, request_id}));
    if (!earlier.empty()) return earlier.front().Parse<v1::Job>(0);

    JobRecord record = {.tenant = tenant};
    record.job.set_name(kJobs.NewName());
    record.job.set_state(v1::JOB_STATE_QUEUED);
    *record.job.mutable_spec() = request.spec();
    *record.job.mutable_create_time() = ToProto(txn.now());
    FillDefaults(record.job);
    RETURN_IF_ERROR(QueueFirstStage(txn, record));
    RETURN_IF_ERROR(InsertJob(txn, record, request_id));
    return record.job;
  });
}

absl::StatusOr<v1::Job> CancelJob(Storage& storage, const Ref& job) {
  return storage.database->Write([&](sql::Transaction& txn) { return Cancel(txn, job, ""); });
}

absl::Status DeleteJob(Storage& storage, const Ref& job) {
  return WriteAndCollect(storage, [&](sql::Transaction& txn) {
    RETURN_IF_ERROR(Cancel(txn, job, "").status());
    for (const std::string_view table : {"validations", "finished_attempts"}) {
      RETURN_IF_ERROR(
          txn.Execute(absl::StrCat("DELETE FROM ", table, " WHERE tenant = $1 AND job = $2"),
                      {job.tenant, job.name}));
    }
    RETURN_IF_ERROR(DiscardAllObjects(txn, job));
    return kJobs.Delete(txn, job);
  });
}

absl::Status DeleteDataset(Storage& storage, const Ref& dataset) {
  return WriteAndCollect(storage, [&](sql::Transaction& txn) {
    RETURN_IF_ERROR(kDatasets.Delete(txn, dataset));
    RETURN_IF_ERROR(CancelDependants(txn, "dataset", dataset));
    return ForgetUpload(txn, dataset);
  });
}

absl::Status DeleteModel(Storage& storage, const Ref& model) {
  return WriteAndCollect(storage, [&](sql::Transaction& txn) {
    RETURN_IF_ERROR(kModels.Delete(txn, model));
    RETURN_IF_ERROR(CancelDependants(txn, "model", model));
    return DiscardAllObjects(txn, model);
  });
}

}  // namespace tabgen
