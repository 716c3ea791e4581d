// What callers can do to the queue. Each change is on the disk when its function returns.
#pragma once

#include "absl/status/status.h"
#include "absl/status/statusor.h"

#include "server/access/tenant.h"
#include "server/catalog/names.h"
#include "server/catalog/storage.h"
#include "tabgen/v1/job_service.pb.h"

namespace tabgen {

absl::StatusOr<v1::Job> CreateJob(Storage& storage, const Tenant& tenant,
                                  const v1::CreateJobRequest& request);

// A job that has ended stays as it is.
absl::StatusOr<v1::Job> CancelJob(Storage& storage, const Ref& job);

// Each cancels the jobs that still need the resource, and removes its bytes.
absl::Status DeleteJob(Storage& storage, const Ref& job);
absl::Status DeleteDataset(Storage& storage, const Ref& dataset);
absl::Status DeleteModel(Storage& storage, const Ref& model);

// Deletes some of the jobs whose lifetime is over.
absl::Status DeleteExpiredJobs(sql::Database& database);

}  // namespace tabgen
