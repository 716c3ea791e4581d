// All the metrics. Each is defined in the file of its name, or of its aspect.
#include <array>

#include "worker/report/metrics/metric.h"

namespace tabgen::report {

Metric Shape, Trend, Wasserstein, Detection, Discrimination, ForestUtility, LinearUtility,
    PerceptronUtility, Rules, Distance, Copies, Membership, Reuse;

std::span<const NamedMetric> AllMetrics() {
  static constexpr auto kMetrics = std::to_array<NamedMetric>({
      {"shape", Shape},
      {"trend", Trend},
      {"wasserstein", Wasserstein},
      {"detection", Detection},
      {"discrimination", Discrimination},
      {"forest", ForestUtility},
      {"linear", LinearUtility},
      {"mlp", PerceptronUtility},
      {"rules", Rules},
      {"distance", Distance},
      {"copies", Copies},
      {"membership", Membership},
      {"reuse", Reuse},
  });
  return kMetrics;
}

}  // namespace tabgen::report
