#include "server/queue/task_record.h"

#include <utility>

#include "absl/strings/str_cat.h"

#include "core/status_macros.h"
#include "server/catalog/objects.h"

namespace tabgen {
namespace {

constexpr std::string_view kColumns =
    "id, tenant, job, kind, priority, memory_bytes, device, ready_time, attempts, next_row, "
    "end_row, follow_rows, compute, token, worker, claim_request, expire_time, activity, "
    "activity_time, server";

TaskRecord ToTask(const sql::Row& row) {
  return {.id = row.Text(0),
          .job = {.tenant = row.Text(1), .name = row.Text(2)},
          .kind = static_cast<v1::TaskKind>(row.Int(3)),
          .priority = row.Int(4),
          .memory_bytes = row.Int(5),
          .device = row.Text(6),
          .ready_time = row.Time(7),
          .attempts = row.Int(8),
          .next_row = row.Int(9),
          .end_row = row.Int(10),
          .follow_rows = row.Int(11),
          .compute = row.Text(12),
          .lease = {.token = row.Text(13),
                    .worker = row.Text(14),
                    .claim_request = row.Text(15),
                    .expire_time = row.Time(16),
                    .activity = row.Int(17),
                    .activity_time = row.Time(18),
                    .server = row.Text(19)}};
}

}  // namespace

absl::StatusOr<std::vector<TaskRecord>> FindTasks(sql::Transaction& txn, std::string_view condition,
                                                  sql::Parameters parameters) {
  ASSIGN_OR_RETURN(
      const auto rows,
      txn.Query(absl::StrCat("SELECT ", kColumns, " FROM tasks WHERE ", condition), parameters));
  std::vector<TaskRecord> tasks;
  tasks.reserve(rows.size());
  for (const sql::Row& row : rows) tasks.push_back(ToTask(row));
  return tasks;
}

absl::StatusOr<std::optional<TaskRecord>> LockTask(sql::Transaction& txn, const std::string& id) {
  RETURN_IF_ERROR(txn.Execute(txn.Locking("SELECT 1 FROM jobs WHERE (tenant, name) ="
                                          " (SELECT tenant, job FROM tasks WHERE id = $1)",
                                          sql::kWait),
                              {id}));
  ASSIGN_OR_RETURN(auto tasks, FindTasks(txn, "id = $1", {id}));
  if (tasks.empty()) return std::nullopt;
  return std::move(tasks.front());
}

absl::StatusOr<TaskRecord> LeasedTask(sql::Transaction& txn, const v1::Lease& lease) {
  ASSIGN_OR_RETURN(std::optional<TaskRecord> task, LockTask(txn, lease.task_id()));
  if (!task.has_value() || lease.token().empty() || task->lease.token != lease.token()) {
    return absl::AbortedError("the lease has expired, or its job has ended");
  }
  return *std::move(task);
}

absl::Status SaveTask(sql::Transaction& txn, const TaskRecord& task) {
  const LeaseRecord& lease = task.lease;
  if (lease.token.empty()) txn.Notify(kTasksTopic);
  return txn.Execute(
      absl::StrCat("INSERT INTO tasks (", kColumns,
                   ") VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, "
                   "$16, $17, $18, $19, $20) ON CONFLICT (id) DO UPDATE SET device = $7, "
                   "ready_time = $8, attempts = $9, next_row = $10, follow_rows = $12, "
                   "compute = $13, token = $14, worker = $15, claim_request = $16, "
                   "expire_time = $17, activity = $18, activity_time = $19, server = $20"),
      {task.id,
       task.job.tenant,
       task.job.name,
       task.kind,
       task.priority,
       task.memory_bytes,
       task.device,
       sql::Micros(task.ready_time),
       task.attempts,
       task.next_row,
       task.end_row,
       task.follow_rows,
       task.compute,
       lease.token,
       lease.worker,
       lease.claim_request,
       sql::Micros(lease.expire_time),
       lease.activity,
       sql::Micros(lease.activity_time),
       lease.server});
}

absl::Status DeleteTask(sql::Transaction& txn, const TaskRecord& task) {
  if (!task.MakesRows()) {
    RETURN_IF_ERROR(DiscardAllObjects(txn, task.AttemptOwner()));
    RETURN_IF_ERROR(DiscardAllObjects(txn, task.TaskOwner()));
  }
  return txn.Execute("DELETE FROM tasks WHERE id = $1", {task.id});
}

}  // namespace tabgen
