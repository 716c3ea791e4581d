// Thresholds on a report's figures, with which a pipeline can be gated.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

#include "tabgen/v1/evaluation.pb.h"

namespace tabgen {

struct Requirement {
  // A figure's key, a key of the summary, or `grade` for the verdict.
  std::string key;
  // `<`, `<=`, `>` or `>=`.
  std::string comparison;
  // As it was written: a number, or `good`, `fair` or `poor`.
  std::string bound_text;
  // A better grade is a greater number.
  double bound = 0;
};

// Reads KEY>=BOUND and its kin. The last operator counts, since a rule's key may hold others.
absl::StatusOr<Requirement> ParseRequirement(std::string_view text);

struct Miss {
  std::string key;
  // Such as `shape is 0.912 in a.csv, and must be >= 0.95`.
  std::string explanation;
};

// A figure must meet its requirement in every file. A key that was not measured is an error.
absl::StatusOr<std::vector<Miss>> FindMisses(const v1::Evaluation& evaluation,
                                             const std::vector<Requirement>& requirements);

// OK if there are no misses, and else an error that IsMissedRequirement tells from all others.
absl::Status MissesAsStatus(const std::vector<Miss>& misses);
bool IsMissedRequirement(const absl::Status& status);

}  // namespace tabgen
