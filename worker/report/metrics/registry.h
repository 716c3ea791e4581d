// All the metrics. Each is defined in the file of its name, or of its aspect.
#pragma once

#include "worker/report/metrics/metric.h"

namespace tabgen::report {

Metric Shape, Trend, Wasserstein, Detection, Discrimination, ForestUtility, LinearUtility,
    PerceptronUtility, Rules, Distance, Copies, Membership, Reuse;

}  // namespace tabgen::report
