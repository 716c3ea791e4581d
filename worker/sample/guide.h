// Steers drafts towards evidence that comes late in the row.
//
// Drawing the earlier cells blindly and weighing each draft by the evidence's chance is exact, but
// for a rare condition nearly all the weight falls on a few drafts. So a few trial samples find, by
// the cross-entropy method, tilts that make the earlier cells look as they do given the evidence.
// The drafts' weights undo the tilts, which therefore change the cost and not the distribution.
#pragma once

#include <cstdint>
#include <functional>

#include "absl/status/statusor.h"

#include "worker/codec/conditions.h"
#include "worker/sample/draft.h"
#include "worker/sample/record_sampler.h"
#include "worker/sample/sample_plan.h"

namespace tabgen {

struct Guide {
  Aim aim() const { return {&stratum.evidence, &tilts}; }

  Stratum stratum;
  Tilts tilts;
  // A draft of this weight gives one row on average. Few weigh more, so few give several.
  double log_bar = 0;
  // Rows for each draft.
  double yield = 1;
};

// INVALID_ARGUMENT if the trials find next to no row. `tick` is called often, and an error from it
// ends the work.
absl::StatusOr<Guide> FitGuide(const RowCodec& codec, Stratum stratum, const SamplePlan& plan,
                               RecordSampler& sampler, const std::function<absl::Status()>& tick);

}  // namespace tabgen
