#include "server/queue/job_watcher.h"

#include "core/status_macros.h"
#include "server/catalog/collection.h"
#include "server/queue/job_record.h"

namespace tabgen {

absl::StatusOr<std::optional<v1::WatchJobResponse>> JobWatcher::Next() {
  v1::WatchJobResponse response;
  ASSIGN_OR_RETURN(
      const auto rows,
      database_.Read([&](sql::Transaction& txn) -> absl::StatusOr<std::vector<sql::Row>> {
        ASSIGN_OR_RETURN(*response.mutable_job(), kJobs.Get(txn, job_));
        return txn.Query(
            "SELECT body FROM validations"
            " WHERE tenant = $1 AND job = $2 AND step > $3 ORDER BY step",
            {job_.tenant, job_.name, last_step_});
      }));
  std::string job = response.job().SerializeAsString();
  if (job == last_job_ && rows.empty()) return std::nullopt;

  size_t bytes = job.size();
  for (const sql::Row& row : rows) {
    ASSIGN_OR_RETURN(v1::Validation validation, row.Parse<v1::Validation>(0));
    bytes += validation.ByteSizeLong();
    if (bytes > kMaxResponseBytes && !response.validations().empty()) break;
    last_step_ = validation.step();
    *response.add_validations() = std::move(validation);
  }
  last_job_ = std::move(job);
  done_ = HasEnded(response.job()) && response.validations_size() == std::ssize(rows);
  return response;
}

}  // namespace tabgen
