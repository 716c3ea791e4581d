// Decides which task a worker gets: first whose turn it is, and then which of that tenant's tasks.
#pragma once

#include <optional>
#include <vector>

#include "absl/status/statusor.h"

#include "server/access/policy.h"
#include "server/queue/task_record.h"
#include "server/sql/database.h"
#include "tabgen/v1/worker_service.pb.h"

namespace tabgen {

// The tenants that have tasks of the claim's kinds waiting. Those with the fewest running for their
// weight come first, and among equals, the one that was served longest ago.
absl::StatusOr<std::vector<Tenant>> WaitingTenants(sql::Transaction& txn, const Policy& policy,
                                                   const v1::ClaimTaskRequest& claim);

// Locks and returns the task of the highest priority that has waited longest, of those that fit the
// worker and the tenant's quota of running jobs.
absl::StatusOr<std::optional<TaskRecord>> TakeTask(sql::Transaction& txn, const Tenant& tenant,
                                                   const v1::ClaimTaskRequest& claim);

// Ends the tenant's turn. Other claims wait for this change, so make it the transaction's last.
absl::Status RecordService(sql::Transaction& txn, const TaskRecord& task);

}  // namespace tabgen
