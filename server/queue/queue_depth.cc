#include "server/queue/queue_depth.h"

#include <algorithm>

#include "core/status_macros.h"
#include "core/task_kind.h"

namespace tabgen {

absl::StatusOr<std::vector<QueueDepth>> MeasureQueue(sql::Database& database) {
  ASSIGN_OR_RETURN(const auto groups, database.Read([](sql::Transaction& txn) {
    return txn.Query(
        "SELECT kind, device, COUNT(*) FILTER (WHERE token = ''),"
        " COUNT(*) FILTER (WHERE token <> ''),"
        " COALESCE(MAX($1 - ready_time) FILTER (WHERE token = ''), 0)"
        " FROM tasks GROUP BY kind, device",
        {sql::Micros(txn.now())});
  }));
  std::vector<QueueDepth> depths;
  for (const v1::TaskKind kind : kTaskKinds) {
    for (const std::string device : {"", "cpu", "cuda"}) {
      QueueDepth depth = {.kind = KindName(kind), .device = device.empty() ? "any" : device};
      for (const sql::Row& group : groups) {
        if (group.Int(0) != kind || group.Text(1) != device) continue;
        depth.queued = group.Int(2);
        depth.running = group.Int(3);
        depth.longest_wait = absl::Microseconds(std::max<int64_t>(0, group.Int(4)));
      }
      depths.push_back(depth);
    }
  }
  return depths;
}

}  // namespace tabgen
