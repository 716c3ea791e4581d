// An evaluation for a terminal, and for programs.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "client/cli/report/requirement.h"
#include "tabgen/v1/evaluation.pb.h"

namespace tabgen {

// The verdict, and each figure beside what real held-out rows score.
std::string EvaluationSummary(const v1::Evaluation& evaluation);

// The message's JSON, with the keys of `misses` as `summary.misses`.
absl::StatusOr<std::string> EvaluationJson(const v1::Evaluation& evaluation,
                                           const std::vector<Miss>& misses);

}  // namespace tabgen
