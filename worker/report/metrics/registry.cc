#include "worker/report/metrics/registry.h"

#include <array>

namespace tabgen::report {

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
