// The parts of an evaluation that are not about one synthetic file.
#pragma once

#include "tabgen/v1/evaluation.pb.h"
#include "worker/report/reference.h"

namespace tabgen::report {

// An evaluation that says what is compared, and has no scores yet.
v1::Evaluation DescribeReference(const Reference& reference);

// Sums the scorecards up.
void AddSummary(v1::Evaluation& evaluation);

// Shortens the scorecards' lists, keeping their worst entries, until a response has room for all.
void FitInOneMessage(v1::Evaluation& evaluation);

}  // namespace tabgen::report
