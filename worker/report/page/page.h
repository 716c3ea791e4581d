// The report as one HTML page, which has no script and loads nothing.
#pragma once

#include <span>
#include <string>

#include "absl/status/statusor.h"

#include "tabgen/v1/evaluation.pb.h"
#include "tabgen/v1/profile.pb.h"
#include "tabgen/v1/progress.pb.h"
#include "worker/report/frame.h"
#include "worker/report/page/html.h"
#include "worker/report/reference.h"

namespace tabgen::report {

// The charts that need a synthetic file's rows.
absl::StatusOr<Html> DrawComparison(const Reference& reference, const Frame& synthetic,
                                    const v1::Scorecard& card);

// `comparisons` has an entry for each of the scorecards, of which there is at least one.
std::string RenderPage(const v1::Evaluation& evaluation, std::span<const Html> comparisons,
                       const v1::Profile& profile, std::span<const v1::Validation> validations);

}  // namespace tabgen::report
