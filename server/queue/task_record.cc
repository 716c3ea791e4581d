#include "server/queue/task_record.h"

#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

#include "core/status_macros.h"
#include "server/catalog/objects.h"

namespace tabgen {
namespace {

constexpr std::string_view kColumns =
    "id, tenant, job, kind, ready_time, attempts, next_row, end_row, follow_rows, compute, token, "
    "worker, claim_request, expire_time, activity, activity_time, excused";

TaskRecord ToTask(const sql::Row& row) {
  return {.id = row.Text(0),
          .job = {.tenant = row.Text(1), .name = row.Text(2)},
          .kind = static_cast<v1::TaskKind>(row.Int(3)),
          .ready_time = row.Time(4),
          .attempts = row.Int(5),
          .next_row = row.Int(6),
          .end_row = row.Int(7),
          .follow_rows = row.Int(8),
          .compute = row.Text(9),
          .lease = {.token = row.Text(10),
                    .worker = row.Text(11),
                    .claim_request = row.Text(12),
                    .expire_time = row.Time(13),
                    .activity = row.Int(14),
                    .activity_time = row.Time(15),
                    .excused = row.Int(16) != 0}};
}

}  // namespace

std::string KindName(v1::TaskKind kind) {
  return absl::AsciiStrToLower(absl::StripPrefix(v1::TaskKind_Name(kind), "TASK_KIND_"));
}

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

absl::StatusOr<TaskRecord> LeasedTask(sql::Transaction& txn, const v1::Lease& lease) {
  ASSIGN_OR_RETURN(auto tasks, FindTasks(txn, "id = $1 AND token = $2 AND token <> ''",
                                         {lease.task_id(), lease.token()}));
  if (tasks.empty()) return absl::AbortedError("the lease has expired, or its job has ended");
  return std::move(tasks.front());
}

absl::Status SaveTask(sql::Transaction& txn, const TaskRecord& task) {
  const LeaseRecord& lease = task.lease;
  if (lease.token.empty()) txn.Notify(kTasksTopic);
  return txn.Execute(
      absl::StrCat("INSERT INTO tasks (", kColumns,
                   ") VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, "
                   "$16, $17) ON CONFLICT (id) DO UPDATE SET ready_time = $5, attempts = $6, "
                   "next_row = $7, follow_rows = $9, compute = $10, token = $11, worker = $12, "
                   "claim_request = $13, expire_time = $14, activity = $15, activity_time = $16, "
                   "excused = $17"),
      {task.id, task.job.tenant, task.job.name, task.kind, sql::Micros(task.ready_time),
       task.attempts, task.next_row, task.end_row, task.follow_rows, task.compute, lease.token,
       lease.worker, lease.claim_request, sql::Micros(lease.expire_time), lease.activity,
       sql::Micros(lease.activity_time), lease.excused});
}

absl::Status DeleteTask(sql::Transaction& txn, const TaskRecord& task) {
  RETURN_IF_ERROR(DiscardAllObjects(txn, task.AttemptOwner()));
  RETURN_IF_ERROR(DiscardAllObjects(txn, task.TaskOwner()));
  return txn.Execute("DELETE FROM tasks WHERE id = $1", {task.id});
}

}  // namespace tabgen
