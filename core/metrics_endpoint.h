// Serves metrics to Prometheus over HTTP. All inline, so that tabgen_core needs no web server.
#pragma once

#include <unistd.h>

#include <ctime>
#include <exception>
#include <fstream>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "prometheus/counter.h"
#include "prometheus/exposer.h"
#include "prometheus/gauge.h"
#include "prometheus/histogram.h"
#include "prometheus/registry.h"

namespace tabgen {

// What this process has counted since it started. Like the log, there is one for the process.
inline const std::shared_ptr<prometheus::Registry>& ProcessRegistry() {
  // Never destroyed, since gRPC's threads may outlive main.
  static const auto* const registry = new auto(std::make_shared<prometheus::Registry>());
  return *registry;
}

inline auto& Counters(const std::string& name, const std::string& help,
                      prometheus::Registry& registry = *ProcessRegistry()) {
  return prometheus::BuildCounter().Name(name).Help(help).Register(registry);
}

inline auto& Gauges(const std::string& name, const std::string& help,
                    prometheus::Registry& registry = *ProcessRegistry()) {
  return prometheus::BuildGauge().Name(name).Help(help).Register(registry);
}

inline auto& Histograms(const std::string& name, const std::string& help) {
  return prometheus::BuildHistogram().Name(name).Help(help).Register(*ProcessRegistry());
}

// Answers at /metrics, until it is destroyed, with the process's registry, its memory and its CPU
// time.
class MetricsEndpoint {
 public:
  // Adds what has to be measured anew for each scrape.
  using Measure = std::function<void(prometheus::Registry&)>;

  // `address` is HOST:PORT.
  static absl::StatusOr<std::unique_ptr<MetricsEndpoint>> Start(const std::string& address,
                                                                Measure measure) {
    try {
      return std::make_unique<MetricsEndpoint>(address, std::move(measure));
    } catch (const std::exception&) {
      return absl::UnavailableError(
          absl::StrCat("cannot serve metrics on ", address,
                       ": the port is taken or the host is not this machine; choose another with "
                       "--metrics-listen"));
    }
  }

  MetricsEndpoint(const std::string& address, Measure measure)
      : snapshot_(std::make_shared<Snapshot>(std::move(measure))), exposer_(address) {
    exposer_.RegisterCollectable(snapshot_);
    exposer_.RegisterCollectable(ProcessRegistry());
  }

  int port() const { return exposer_.GetListeningPorts().front(); }

 private:
  struct Snapshot final : prometheus::Collectable {
    explicit Snapshot(Measure more) : measure(std::move(more)) {}

    std::vector<prometheus::MetricFamily> Collect() const override {
      prometheus::Registry registry;
      double mapped_pages = 0;
      double resident_pages = 0;
      std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
      Gauges("process_resident_memory_bytes", "Memory in use.", registry)
          .Add({}, resident_pages * getpagesize());
      Counters("process_cpu_seconds_total", "User and system CPU time.", registry)
          .Add({})
          .Increment(static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
      measure(registry);
      return registry.Collect();
    }

    Measure measure;
  };

  std::shared_ptr<Snapshot> snapshot_;
  prometheus::Exposer exposer_;
};

}  // namespace tabgen
