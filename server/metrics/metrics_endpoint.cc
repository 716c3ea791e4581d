#include "server/metrics/metrics_endpoint.h"

#include <exception>
#include <vector>

#include "absl/memory/memory.h"
#include "absl/strings/str_cat.h"
#include "prometheus/exposer.h"
#include "prometheus/gauge.h"
#include "prometheus/registry.h"

#include "server/metrics/metrics.h"
#include "server/queue/queue_depth.h"

namespace tabgen {
namespace {

// Asks the database at each scrape, so that the numbers are right whichever server did the work.
class QueueDepthCollector final : public prometheus::Collectable {
 public:
  explicit QueueDepthCollector(sql::Database& database) : database_(database) {}

  std::vector<prometheus::MetricFamily> Collect() const override {
    const auto depths = MeasureQueue(database_);
    if (!depths.ok()) return {};
    prometheus::Registry registry;
    auto& tasks = prometheus::BuildGauge()
                      .Name("tabgen_tasks")
                      .Help("Tasks that are not done yet.")
                      .Register(registry);
    for (const QueueDepth& depth : *depths) {
      tasks.Add({{"kind", depth.kind}, {"state", "queued"}}, static_cast<double>(depth.queued));
      tasks.Add({{"kind", depth.kind}, {"state", "running"}}, static_cast<double>(depth.running));
    }
    return registry.Collect();
  }

 private:
  sql::Database& database_;
};

}  // namespace

MetricsEndpoint::MetricsEndpoint() = default;
MetricsEndpoint::~MetricsEndpoint() = default;

absl::StatusOr<std::unique_ptr<MetricsEndpoint>> MetricsEndpoint::Start(const std::string& address,
                                                                        sql::Database& database) {
  auto endpoint = absl::WrapUnique(new MetricsEndpoint);
  try {
    endpoint->exposer_ = std::make_unique<prometheus::Exposer>(address, /*num_threads=*/1);
  } catch (const std::exception&) {
    return absl::UnavailableError(
        absl::StrCat("cannot serve metrics on ", address,
                     ": the port is taken or the host is not this machine; choose another with "
                     "--metrics-listen"));
  }
  endpoint->queue_depth_ = std::make_shared<QueueDepthCollector>(database);
  endpoint->exposer_->RegisterCollectable(endpoint->queue_depth_);
  endpoint->exposer_->RegisterCollectable(ProcessMetrics());
  return endpoint;
}

int MetricsEndpoint::port() const { return exposer_->GetListeningPorts().front(); }

}  // namespace tabgen
