// Serves the metrics to Prometheus over HTTP.
#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"

#include "server/sql/database.h"

namespace prometheus {
class Collectable;
class Exposer;
}  // namespace prometheus

namespace tabgen {

// Answers at /metrics until it is destroyed.
class MetricsEndpoint {
 public:
  // `address` is HOST:PORT. `database` gives the queue's depth, and must outlive the endpoint.
  static absl::StatusOr<std::unique_ptr<MetricsEndpoint>> Start(const std::string& address,
                                                                sql::Database& database);
  ~MetricsEndpoint();

  int port() const;

 private:
  MetricsEndpoint();

  std::shared_ptr<prometheus::Collectable> queue_depth_;
  std::unique_ptr<prometheus::Exposer> exposer_;
};

}  // namespace tabgen
