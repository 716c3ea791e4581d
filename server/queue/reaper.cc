#include "server/queue/reaper.h"

#include "absl/strings/str_cat.h"
#include "spdlog/spdlog.h"

#include "core/status_macros.h"
#include "server/metrics/metrics.h"
#include "server/queue/attempt_end.h"
#include "server/queue/task_record.h"

namespace tabgen {
namespace {

// Calls `end` for each leased task that `condition` selects. It looks again after each, because
// ending one task can end its job's others.
absl::Status EndLeases(sql::Transaction& txn, std::string_view condition,
                       sql::Parameters parameters, const std::string& cause,
                       absl::FunctionRef<absl::Status(const TaskRecord&)> end) {
  while (true) {
    ASSIGN_OR_RETURN(
        const auto tasks,
        FindTasks(txn, absl::StrCat("token <> '' AND ", condition, " LIMIT 1"), parameters));
    if (tasks.empty()) return absl::OkStatus();
    RETURN_IF_ERROR(end(tasks.front()));
    txn.AfterCommit([task = tasks.front(), cause] {
      spdlog::warn("{}: worker {} lost its lease ({})", task.job.name, task.lease.worker, cause);
      CountLeaseExpiry(cause);
    });
  }
}

absl::Status WorkerDied(std::string_view how) {
  return absl::InternalError(absl::StrCat(
      "the worker died (it ", how,
      "); check the workers' log, and that their machine has enough memory for this table"));
}

absl::Status EndExpiredLeases(sql::Transaction& txn) {
  RETURN_IF_ERROR(EndLeases(txn, "expire_time <= $1 AND excused = 1", {sql::Micros(txn.now())},
                            "outage",
                            [&](const TaskRecord& task) { return ReleaseTask(txn, task); }));
  return EndLeases(txn, "expire_time <= $1", {sql::Micros(txn.now())}, "silent",
                   [&](const TaskRecord& task) {
                     return RetryTask(txn, task, WorkerDied("stopped sending heartbeats"));
                   });
}

absl::Status EndStalledLeases(sql::Transaction& txn, std::vector<std::string>& workers) {
  return EndLeases(txn, "activity_time <= $1", {sql::Micros(txn.now() - kStallLimit)}, "stalled",
                   [&](const TaskRecord& task) {
                     workers.push_back(task.lease.worker);
                     return RetryTask(
                         txn, task,
                         absl::InternalError(absl::StrCat(
                             "the worker made no progress for ", absl::FormatDuration(kStallLimit),
                             "; check the workers' log, and whether their machine is overloaded")));
                   });
}

}  // namespace

absl::StatusOr<std::vector<std::string>> Reaper::Sweep() {
  std::vector<std::string> stalled;
  absl::Time now;
  RETURN_IF_ERROR(database_.Write([&](sql::Transaction& txn) {
    now = txn.now();
    if (now - last_sweep_ > lease_duration_ / 2) {
      return txn.Execute(
          "UPDATE tasks SET expire_time = $1, activity_time = $2, excused = 1 WHERE token <> ''",
          {sql::Micros(now + lease_duration_), sql::Micros(now)});
    }
    RETURN_IF_ERROR(EndExpiredLeases(txn));
    return EndStalledLeases(txn, stalled);
  }));
  last_sweep_ = now;
  return stalled;
}

absl::Status ReapWorker(sql::Database& database, const std::string& worker,
                        const std::string& how) {
  return database.Write([&](sql::Transaction& txn) {
    return EndLeases(txn, "worker = $1", {worker}, "died",
                     [&](const TaskRecord& task) { return RetryTask(txn, task, WorkerDied(how)); });
  });
}

absl::Status ReleaseWorkers(sql::Database& database, const std::string& prefix) {
  return database.Write([&](sql::Transaction& txn) {
    return EndLeases(txn, "substr(worker, 1, length($1)) = $1", {prefix}, "outage",
                     [&](const TaskRecord& task) { return ReleaseTask(txn, task); });
  });
}

}  // namespace tabgen
