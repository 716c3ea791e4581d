// Ranks several synthetic files by Dolan and Moré's performance profiles, as the Tabby paper does.
#pragma once

#include "tabgen/v1/evaluation.pb.h"

namespace tabgen::report {

// Gives each scorecard its profile, if there are several. The tasks are the figures that have a
// loss on every card.
void AddPerformanceProfiles(v1::Evaluation& evaluation);

}  // namespace tabgen::report
