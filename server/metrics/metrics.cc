#include "server/metrics/metrics.h"

#include <vector>

#include "core/metrics_endpoint.h"
#include "core/task_kind.h"
#include "server/queue/queue_depth.h"

namespace tabgen {
namespace {

prometheus::Histogram& Waits(const std::string& kind) {
  return Histograms("tabgen_task_wait_seconds", "Time from a task's being ready to its claim.")
      .Add({{"kind", kind}}, std::vector<double>{0.01, 0.1, 1, 5, 15, 60, 300, 1800, 7200});
}

prometheus::Counter& JobEnds(const std::string& outcome) {
  return Counters("tabgen_jobs_ended_total", "Jobs that reached a final state.")
      .Add({{"outcome", outcome}});
}

prometheus::Counter& Expiries(const std::string& cause) {
  return Counters("tabgen_lease_expiries_total", "Leases taken from workers.")
      .Add({{"cause", cause}});
}

prometheus::Counter& Rows() {
  return Counters("tabgen_rows_committed_total", "Rows published.").Add({});
}

}  // namespace

void DeclareMetrics() {
  for (const v1::TaskKind kind : kTaskKinds) Waits(KindName(kind));
  for (const char* outcome : {"succeeded", "failed", "cancelled"}) JobEnds(outcome);
  for (const char* cause : {"died", "silent", "stalled", "outage"}) Expiries(cause);
  Rows();
}

void CountRpc(const std::string& method, const std::string& code, absl::Duration latency) {
  static auto& calls = Counters("tabgen_rpcs_total", "RPCs that have ended.");
  static auto& latencies =
      Histograms("tabgen_rpc_duration_seconds", "Time from an RPC's start to its status.");
  static const std::vector<double> buckets = {0.001, 0.0025, 0.005, 0.01, 0.025, 0.1,
                                              0.25,  1,      5,     30,   300};
  const prometheus::Labels labels = {{"method", method}, {"code", code}};
  calls.Add(labels).Increment();
  latencies.Add(labels, buckets).Observe(absl::ToDoubleSeconds(latency));
}

void CountClaim(const std::string& kind, absl::Duration wait) {
  Waits(kind).Observe(absl::ToDoubleSeconds(wait));
}

void CountJobEnd(const std::string& outcome) { JobEnds(outcome).Increment(); }

void CountLeaseExpiry(const std::string& cause) { Expiries(cause).Increment(); }

void CountCommittedRows(int64_t rows) { Rows().Increment(static_cast<double>(rows)); }

void AddQueueMetrics(sql::Database& database, prometheus::Registry& registry) {
  const auto depths = MeasureQueue(database);
  Gauges("tabgen_database_up", "Whether the database answered this scrape.", registry)
      .Add({}, depths.ok() ? 1 : 0);
  if (!depths.ok()) return;
  auto& tasks = Gauges("tabgen_tasks", "Tasks that are not done yet.", registry);
  auto& waits = Gauges("tabgen_longest_wait_seconds", "How long the oldest queued task has waited.",
                       registry);
  for (const QueueDepth& depth : *depths) {
    prometheus::Labels labels = {{"kind", depth.kind}, {"device", depth.device}};
    waits.Add(labels, absl::ToDoubleSeconds(depth.longest_wait));
    labels["state"] = "queued";
    tasks.Add(labels, static_cast<double>(depth.queued));
    labels["state"] = "running";
    tasks.Add(labels, static_cast<double>(depth.running));
  }
}

}  // namespace tabgen
