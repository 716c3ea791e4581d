#include "server/queue/scheduler.h"

#include <algorithm>
#include <string>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"

#include "core/status_macros.h"
#include "server/catalog/collection.h"

namespace tabgen {
namespace {

// Selects the first of a tenant's tasks of one kind that a worker may take. PostgreSQL locks rows
// in the order of their tables here, and a job must be locked before its task.
constexpr std::string_view kFirstTask =
    "SELECT t.id, t.priority, t.ready_time FROM jobs AS j, tasks AS t"
    " WHERE j.tenant = t.tenant AND j.name = t.job"
    " AND t.tenant = $1 AND t.kind = $2 AND t.token = '' AND t.ready_time <= $3"
    " AND t.compute IN ('', $4) AND t.device IN ('', $5) AND ($6 = 0 OR t.memory_bytes <= $6)"
    " AND ($7 = 1 OR t.job IN (SELECT job FROM tasks WHERE tenant = $1 AND token <> ''))"
    " ORDER BY t.priority DESC, t.ready_time LIMIT 1";

struct Candidate {
  bool GoesBefore(const Candidate& other) const {
    return std::tie(other.priority, ready_time) < std::tie(priority, other.ready_time);
  }

  std::string id;
  v1::TaskKind kind = v1::TASK_KIND_UNSPECIFIED;
  int64_t priority = 0;
  absl::Time ready_time;
};

// Those that this server knows, in a fixed order.
std::vector<v1::TaskKind> KindsOf(const v1::ClaimTaskRequest& claim) {
  std::vector<v1::TaskKind> kinds;
  for (const v1::TaskKind kind : kTaskKinds) {
    if (std::ranges::count(claim.kinds(), kind) > 0) kinds.push_back(kind);
  }
  return kinds;
}

absl::StatusOr<bool> MayStartAnotherJob(sql::Transaction& txn, const Tenant& tenant) {
  if (tenant.quota.running_jobs == Quota::kUnlimited) return true;
  RETURN_IF_ERROR(LockTenant(txn, tenant.name));
  ASSIGN_OR_RETURN(
      const int64_t running,
      txn.QueryNumber("SELECT COUNT(DISTINCT job) FROM tasks WHERE tenant = $1 AND token <> ''",
                      {tenant.name}));
  return running < tenant.quota.running_jobs;
}

}  // namespace

absl::StatusOr<std::vector<Tenant>> WaitingTenants(sql::Transaction& txn, const Policy& policy,
                                                   const v1::ClaimTaskRequest& claim) {
  const std::vector<v1::TaskKind> kinds = KindsOf(claim);
  if (kinds.empty()) return std::vector<Tenant>();
  const std::string statement = absl::StrReplaceAll(
      "SELECT tenant, MAX(serve_time), (SELECT COUNT(*) FROM tasks AS t"
      "  WHERE t.tenant = q.tenant AND t.kind IN (KINDS) AND t.token <> '')"
      " FROM queues AS q WHERE kind IN (KINDS) GROUP BY tenant HAVING EXISTS (SELECT 1"
      "  FROM tasks AS t WHERE t.tenant = q.tenant AND t.kind IN (KINDS) AND t.token = '')",
      {{"KINDS", absl::StrJoin(kinds, ", ")}});
  ASSIGN_OR_RETURN(const auto rows, txn.Query(statement, {}));
  std::vector<std::tuple<double, absl::Time, std::string>> ranks;
  ranks.reserve(rows.size());
  for (const sql::Row& row : rows) {
    ranks.emplace_back(static_cast<double>(row.Int(2)) / policy.Find(row.Text(0)).weight,
                       row.Time(1), row.Text(0));
  }
  std::ranges::sort(ranks);
  std::vector<Tenant> tenants;
  tenants.reserve(ranks.size());
  for (const auto& [share, serve_time, name] : ranks) tenants.push_back(policy.Find(name));
  return tenants;
}

absl::StatusOr<std::optional<TaskRecord>> TakeTask(sql::Transaction& txn, const Tenant& tenant,
                                                   const v1::ClaimTaskRequest& claim) {
  ASSIGN_OR_RETURN(const bool may_start, MayStartAnotherJob(txn, tenant));
  const auto select = [&](std::string_view statement, v1::TaskKind kind) {
    return txn.Query(statement, {tenant.name, kind, sql::Micros(txn.now()), claim.compute(),
                                 DeviceOf(claim.compute()), claim.memory_bytes(), may_start});
  };
  std::optional<Candidate> best;
  for (const v1::TaskKind kind : KindsOf(claim)) {
    ASSIGN_OR_RETURN(const auto rows, select(kFirstTask, kind));
    for (const sql::Row& row : rows) {
      const Candidate first = {row.Text(0), kind, row.Int(1), row.Time(2)};
      if (!best.has_value() || first.GoesBefore(*best)) best = first;
    }
  }
  if (!best.has_value()) return std::nullopt;

  // Claims that run side by side pass over each other's rows. If that leaves none, the job's lock
  // may be held by no claim but by another shard's commit, and is worth the short wait.
  ASSIGN_OR_RETURN(const auto unlocked, select(absl::StrCat("WITH chosen AS MATERIALIZED (",
                                                            txn.Locking(kFirstTask, sql::kSkip),
                                                            ") SELECT id FROM chosen"),
                                               best->kind));
  ASSIGN_OR_RETURN(auto task, LockTask(txn, unlocked.empty() ? best->id : unlocked[0].Text(0)));
  if (!task.has_value() || !task->lease.token.empty()) return std::nullopt;
  // Another worker may have taken it, pinned it and handed it back in the meantime.
  if (!task->compute.empty() && task->compute != claim.compute()) return std::nullopt;
  return task;
}

absl::Status RecordService(sql::Transaction& txn, const TaskRecord& task) {
  return txn.Execute("UPDATE queues SET serve_time = $1 WHERE kind = $2 AND tenant = $3",
                     {sql::Micros(txn.now()), task.kind, task.job.tenant});
}

}  // namespace tabgen
