#include "server/queue/reaper.h"

#include "absl/strings/str_cat.h"
#include "spdlog/spdlog.h"

#include "core/logging.h"
#include "core/status_macros.h"
#include "server/metrics/metrics.h"
#include "server/queue/attempt_end.h"
#include "server/queue/task_record.h"

namespace tabgen {
namespace {

using Ending = absl::FunctionRef<absl::Status(sql::Transaction&, const TaskRecord&)>;

// Calls `end` for each leased task that `condition` selects, in a transaction of its own, unless
// the lease has ended or been renewed by then.
absl::Status EndLeases(sql::Database& database, std::string_view condition,
                       sql::Parameters parameters, Ending end) {
  ASSIGN_OR_RETURN(const auto due, database.Read([&](sql::Transaction& txn) {
    return FindTasks(txn, absl::StrCat("token <> '' AND ", condition), parameters);
  }));
  for (const TaskRecord& seen : due) {
    // Synced, so that no crash brings back an attempt whose files are gone.
    RETURN_IF_ERROR(database.Write([&](sql::Transaction& txn) -> absl::Status {
      ASSIGN_OR_RETURN(const auto task, LockTask(txn, seen.id));
      const bool unchanged = task.has_value() && task->lease.token == seen.lease.token &&
                             task->lease.expire_time == seen.lease.expire_time;
      return unchanged ? end(txn, *task) : absl::OkStatus();
    }));
  }
  return absl::OkStatus();
}

void Announce(sql::Transaction& txn, const TaskRecord& task, const std::string& cause) {
  txn.AfterCommit([task, cause] {
    const LogFields fields = {
        {"tenant", task.job.tenant}, {"job", task.job.name}, {"worker", task.lease.worker}};
    spdlog::warn("the worker lost its lease ({})", cause);
    CountLeaseExpiry(cause);
  });
}

absl::Status Excuse(sql::Transaction& txn, const TaskRecord& task) {
  Announce(txn, task, "outage");
  return ReleaseTask(txn, task);
}

absl::Status Blame(sql::Transaction& txn, const TaskRecord& task, const std::string& cause,
                   std::string_view message) {
  Announce(txn, task, cause);
  return RetryTask(txn, task, absl::InternalError(message));
}

std::string WorkerDied(std::string_view how) {
  return absl::StrCat(
      "the worker died (it ", how,
      "); check the workers' log, and that their machine has enough memory for this table");
}

}  // namespace

absl::StatusOr<std::vector<std::string>> Reaper::Sweep() {
  std::vector<std::string> stalled;
  ASSIGN_OR_RETURN(const absl::Time now, CheckIn());
  if (now - steady_time_ < terms_.duration) return stalled;
  RETURN_IF_ERROR(EndExpiredLeases(now));
  RETURN_IF_ERROR(EndLeases(
      database_, "activity_time <= $1", {sql::Micros(now - kStallLimit)},
      [&](sql::Transaction& txn, const TaskRecord& task) {
        stalled.push_back(task.lease.worker);
        return Blame(
            txn, task, "stalled",
            absl::StrCat("the worker made no progress for ", absl::FormatDuration(kStallLimit),
                         "; check the workers' log, and whether their machine is overloaded"));
      }));
  return stalled;
}

absl::StatusOr<absl::Time> Reaper::CheckIn() {
  ASSIGN_OR_RETURN(
      last_sweep_,
      database_.WriteUnsynced([&](sql::Transaction& txn) -> absl::StatusOr<absl::Time> {
        if (txn.now() - last_sweep_ > terms_.duration / 2) {
          steady_time_ = txn.now();
          RETURN_IF_ERROR(txn.Execute("DELETE FROM servers WHERE sweep_time < $1",
                                      {sql::Micros(txn.now() - absl::Hours(24))}));
        }
        RETURN_IF_ERROR(
            txn.Execute("INSERT INTO servers VALUES ($1, $2, $3)"
                        " ON CONFLICT (id) DO UPDATE SET steady_time = $2, sweep_time = $3",
                        {terms_.server, sql::Micros(steady_time_), sql::Micros(txn.now())}));
        return txn.now();
      }));
  return last_sweep_;
}

absl::Status Reaper::EndExpiredLeases(absl::Time now) {
  const auto end = [&](sql::Transaction& txn, const TaskRecord& task) -> absl::Status {
    const absl::Time renewed = task.lease.expire_time - terms_.duration;
    ASSIGN_OR_RETURN(
        const auto listening,
        txn.Query(
            "SELECT 1 FROM servers WHERE id = $1 AND steady_time <= $2 AND sweep_time >= $3",
            {task.lease.server, sql::Micros(renewed), sql::Micros(renewed + terms_.duration / 2)}));
    if (listening.empty()) return Excuse(txn, task);
    return Blame(txn, task, "silent", WorkerDied("stopped sending heartbeats"));
  };
  return EndLeases(database_, "expire_time <= $1", {sql::Micros(now)}, end);
}

absl::Status ReapWorker(sql::Database& database, const std::string& worker,
                        const std::string& how) {
  return EndLeases(database, "worker = $1", {worker},
                   [&](sql::Transaction& txn, const TaskRecord& task) {
                     return Blame(txn, task, "died", WorkerDied(how));
                   });
}

absl::Status ReleaseWorkers(sql::Database& database, const std::string& prefix) {
  return EndLeases(database, "substr(worker, 1, length($1)) = $1", {prefix}, Excuse);
}

}  // namespace tabgen
