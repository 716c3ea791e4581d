// Finds the pairs of columns that a reader should look at.
#pragma once

#include <vector>

#include "absl/status/statusor.h"

#include "tabgen/v1/evaluation.pb.h"
#include "worker/report/frame.h"
#include "worker/report/reference.h"

namespace tabgen::report {

// The weakest first. Unlike in the `trend` figure, both tables have the real rows' bins. Otherwise
// a pair would look weak just because a table's extremes lie elsewhere.
absl::StatusOr<std::vector<v1::PairScore>> FindWeakestPairs(const Reference& reference,
                                                            const Frame& synthetic);

}  // namespace tabgen::report
