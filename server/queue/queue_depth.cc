#include "server/queue/queue_depth.h"

#include "core/status_macros.h"
#include "server/queue/task_record.h"

namespace tabgen {

absl::StatusOr<std::vector<QueueDepth>> MeasureQueue(sql::Database& database) {
  return database.Read([](sql::Transaction& txn) -> absl::StatusOr<std::vector<QueueDepth>> {
    std::vector<QueueDepth> depths;
    for (const v1::TaskKind kind : kTaskKinds) {
      ASSIGN_OR_RETURN(
          const auto rows,
          txn.Query("SELECT (SELECT COUNT(*) FROM tasks WHERE kind = $1 AND token = ''),"
                    " (SELECT COUNT(*) FROM tasks WHERE kind = $1 AND token <> '')",
                    {kind}));
      depths.push_back(
          {.kind = KindName(kind), .queued = rows.front().Int(0), .running = rows.front().Int(1)});
    }
    return depths;
  });
}

}  // namespace tabgen
