// Checks what can be known about a job without reading its data.
#pragma once

#include <cstdint>

#include "absl/status/status.h"

#include "server/access/tenant.h"
#include "tabgen/v1/job_service.pb.h"

namespace tabgen {

// INVALID_ARGUMENT for stages that do not go together, and for malformed names and numbers, and
// PERMISSION_DENIED for a base model that the tenant may not use. Recipes and columns are for the
// worker to check.
absl::Status CheckJobRequest(const Tenant& tenant, const v1::CreateJobRequest& request);

// RESOURCE_EXHAUSTED if one job of the tenant's may not make so many rows.
absl::Status CheckRowQuota(const Tenant& tenant, int64_t rows);

}  // namespace tabgen
