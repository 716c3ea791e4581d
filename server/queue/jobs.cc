#include "server/queue/jobs.h"

#include <string_view>

#include "absl/random/random.h"
#include "absl/strings/str_cat.h"

#include "core/status_macros.h"
#include "server/catalog/collection.h"
#include "server/catalog/model_transfer.h"
#include "server/catalog/objects.h"
#include "server/catalog/proto_time.h"
#include "server/catalog/upload.h"
#include "server/errors.h"
#include "server/queue/job_record.h"
#include "server/queue/job_spec.h"
#include "server/queue/stages.h"

namespace tabgen {
namespace {

// Most objects that a deletion removes before it returns. The rest go in the background.
constexpr int64_t kPromptDeletions = 64;

// 32 bits are easy to type again, and survive languages whose numbers are doubles.
uint64_t RandomSeed() { return absl::Uniform<uint32_t>(absl::BitGen()); }

v1::Job NewJob(const v1::CreateJobRequest& request, absl::Time now) {
  v1::Job job;
  job.set_name(kJobs.NewName());
  *job.mutable_create_time() = ToProto(now);
  if (request.has_scheduling()) *job.mutable_scheduling() = request.scheduling();
  v1::JobSpec& spec = *job.mutable_spec() = request.spec();
  if (spec.has_train() && spec.train().model().empty()) {
    spec.mutable_train()->set_model(absl::StrCat("models/", IdOf(job.name())));
  }
  if (spec.has_train() && spec.has_sample()) spec.mutable_sample()->set_model(spec.train().model());
  if (spec.has_sample() && !spec.sample().has_seed()) spec.mutable_sample()->set_seed(RandomSeed());
  if (spec.has_impute() && !spec.impute().has_seed()) spec.mutable_impute()->set_seed(RandomSeed());
  return job;
}

absl::Status CheckRoomForJob(sql::Transaction& txn, const Tenant& tenant) {
  RETURN_IF_ERROR(CheckRoomFor(txn, tenant, 1));
  ASSIGN_OR_RETURN(
      const int64_t unfinished,
      txn.QueryNumber("SELECT COUNT(*) FROM jobs WHERE expire_time = 0 AND tenant = $1",
                      {tenant.name}));
  if (unfinished < tenant.quota.unfinished_jobs) return absl::OkStatus();
  return RetryLater(OverQuota(tenant.name, "unfinished_jobs", tenant.quota.unfinished_jobs,
                              "submit it again when some have ended"));
}

absl::StatusOr<v1::Job> Cancel(sql::Transaction& txn, const Ref& job, std::string_view reason) {
  ASSIGN_OR_RETURN(JobRecord record, LoadJob(txn, job));
  if (!HasEnded(record.job)) {
    RETURN_IF_ERROR(EndJob(txn, record, v1::JOB_STATE_CANCELLED,
                           absl::CancelledError(absl::StrCat(job.name, " was cancelled", reason))));
  }
  return record.job;
}

absl::Status CancelDependants(sql::Transaction& txn, const Ref& needed) {
  ASSIGN_OR_RETURN(const auto rows,
                   txn.Query("SELECT job FROM needs WHERE tenant = $1 AND resource = $2",
                             {needed.tenant, needed.name}));
  const std::string reason = absl::StrCat(" because ", needed.name, " was deleted");
  for (const sql::Row& row : rows) {
    RETURN_IF_ERROR(Cancel(txn, {needed.tenant, row.Text(0)}, reason).status());
  }
  return absl::OkStatus();
}

absl::Status RemoveJob(sql::Transaction& txn, const Ref& job) {
  RETURN_IF_ERROR(Cancel(txn, job, "").status());
  for (const std::string_view table : {"validations", "finished_attempts"}) {
    RETURN_IF_ERROR(
        txn.Execute(absl::StrCat("DELETE FROM ", table, " WHERE tenant = $1 AND job = $2"),
                    {job.tenant, job.name}));
  }
  RETURN_IF_ERROR(DiscardAllObjects(txn, job));
  return kJobs.Delete(txn, job);
}

absl::Status WriteAndCollect(Storage& storage, const std::string& tenant,
                             absl::FunctionRef<absl::Status(sql::Transaction&)> deletion) {
  RETURN_IF_ERROR(storage.database->Write([&](sql::Transaction& txn) {
    RETURN_IF_ERROR(LockTenant(txn, tenant));
    return deletion(txn);
  }));
  // The deletion stands even if the store is out: the next collection removes the bytes.
  CollectGarbage(storage, kPromptDeletions).IgnoreError();
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::Job> CreateJob(Storage& storage, const Tenant& tenant,
                                  const v1::CreateJobRequest& request) {
  RETURN_IF_ERROR(CheckJobRequest(tenant, request));
  const std::string request_id = request.request_id().empty() ? RandomId() : request.request_id();
  return storage.database->Write([&](sql::Transaction& txn) -> absl::StatusOr<v1::Job> {
    RETURN_IF_ERROR(LockTenant(txn, tenant.name));
    ASSIGN_OR_RETURN(const auto earlier,
                     txn.Query("SELECT body FROM jobs WHERE tenant = $1 AND request_id = $2",
                               {tenant.name, request_id}));
    if (!earlier.empty()) return earlier.front().Parse<v1::Job>(0);

    JobRecord record = {.tenant = tenant.name,
                        .job = NewJob(request, txn.now()),
                        .lifetime = tenant.result_lifetime};
    const v1::JobSpec& spec = record.job.spec();
    RETURN_IF_ERROR(CheckRoomForJob(txn, tenant));
    if (spec.has_train()) {
      RETURN_IF_ERROR(CheckModelNameIsFree(txn, {tenant.name, spec.train().model()}));
    }
    RETURN_IF_ERROR(QueueNextStage(txn, record, v1::TASK_KIND_UNSPECIFIED));
    RETURN_IF_ERROR(CheckRowQuota(tenant, spec.sample().rows()));
    RETURN_IF_ERROR(InsertJob(txn, record, request_id));
    return record.job;
  });
}

absl::StatusOr<v1::Job> CancelJob(Storage& storage, const Ref& job) {
  return storage.database->Write([&](sql::Transaction& txn) { return Cancel(txn, job, ""); });
}

absl::Status DeleteJob(Storage& storage, const Ref& job) {
  return WriteAndCollect(storage, job.tenant,
                         [&](sql::Transaction& txn) { return RemoveJob(txn, job); });
}

absl::Status DeleteDataset(Storage& storage, const Ref& dataset) {
  return WriteAndCollect(storage, dataset.tenant, [&](sql::Transaction& txn) {
    RETURN_IF_ERROR(kDatasets.Delete(txn, dataset));
    RETURN_IF_ERROR(CancelDependants(txn, dataset));
    return ForgetUpload(txn, dataset);
  });
}

absl::Status DeleteModel(Storage& storage, const Ref& model) {
  return WriteAndCollect(storage, model.tenant, [&](sql::Transaction& txn) {
    RETURN_IF_ERROR(kModels.Delete(txn, model));
    RETURN_IF_ERROR(CancelDependants(txn, model));
    return DiscardAllObjects(txn, model);
  });
}

absl::Status DeleteExpiredJobs(sql::Database& database) {
  ASSIGN_OR_RETURN(const auto expired, database.Read([](sql::Transaction& txn) {
    return txn.Query("SELECT tenant, name FROM jobs WHERE expire_time BETWEEN 1 AND $1 LIMIT 1000",
                     {sql::Micros(txn.now())});
  }));
  for (const sql::Row& row : expired) {
    // Synced, so that no crash brings back a job whose files are gone.
    const absl::Status removed = database.Write([&](sql::Transaction& txn) {
      RETURN_IF_ERROR(LockTenant(txn, row.Text(0)));
      return RemoveJob(txn, {row.Text(0), row.Text(1)});
    });
    // Another server may have been quicker.
    if (!absl::IsNotFound(removed)) RETURN_IF_ERROR(removed);
  }
  return absl::OkStatus();
}

}  // namespace tabgen
