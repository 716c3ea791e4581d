#include "server/metrics/metrics.h"

#include "prometheus/counter.h"
#include "prometheus/histogram.h"
#include "prometheus/registry.h"

namespace tabgen {
namespace {

struct Metrics {
  using Counters = prometheus::Family<prometheus::Counter>;

  Counters& AddCounters(const std::string& name, const std::string& help) const {
    return prometheus::BuildCounter().Name(name).Help(help).Register(*registry);
  }

  std::shared_ptr<prometheus::Registry> registry = std::make_shared<prometheus::Registry>();
  Counters& rpcs = AddCounters("tabgen_rpcs_total", "RPCs that have ended.");
  Counters& jobs = AddCounters("tabgen_jobs_ended_total", "Jobs that reached a final state.");
  Counters& expiries = AddCounters("tabgen_lease_expiries_total", "Leases taken from workers.");
  prometheus::Counter& rows =
      AddCounters("tabgen_rows_committed_total", "Synthetic rows published.").Add({});
  prometheus::Family<prometheus::Histogram>& latencies =
      prometheus::BuildHistogram()
          .Name("tabgen_rpc_duration_seconds")
          .Help("Time from an RPC's start to its status.")
          .Register(*registry);
};

Metrics& TheMetrics() {
  // Never destroyed, since gRPC's threads may outlive main.
  static auto* const metrics = new Metrics;
  return *metrics;
}

}  // namespace

void CountRpc(const std::string& method, const std::string& code, absl::Duration latency) {
  const prometheus::Histogram::BucketBoundaries buckets = {0.001, 0.0025, 0.005, 0.01, 0.025, 0.1,
                                                           0.25,  1,      5,     30,   300};
  const prometheus::Labels labels = {{"method", method}, {"code", code}};
  TheMetrics().rpcs.Add(labels).Increment();
  TheMetrics().latencies.Add(labels, buckets).Observe(absl::ToDoubleSeconds(latency));
}

void CountJobEnd(const std::string& outcome) {
  TheMetrics().jobs.Add({{"outcome", outcome}}).Increment();
}

void CountLeaseExpiry(const std::string& cause) {
  TheMetrics().expiries.Add({{"cause", cause}}).Increment();
}

void CountCommittedRows(int64_t rows) { TheMetrics().rows.Increment(static_cast<double>(rows)); }

std::shared_ptr<prometheus::Collectable> ProcessMetrics() { return TheMetrics().registry; }

}  // namespace tabgen
