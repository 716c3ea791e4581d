// Judges the rows of a checked table by one rule.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "absl/status/statusor.h"

#include "tabgen/v1/profile.pb.h"
#include "worker/profile/checks/paired_tables.h"

namespace tabgen {

enum class Verdict { kSaysNothing, kKept, kBroken };

inline Verdict KeptIf(bool is_kept) { return is_kept ? Verdict::kKept : Verdict::kBroken; }

// Valid as long as the rule and the columns that it was made from.
using Judge = std::function<Verdict(int64_t row)>;

// A rule's columns, in its own order.
using RuleColumns = std::span<const PairedColumn* const>;

// A row must have the right side that is commonest among the real rows with its left side. If there
// are none, or a column's values are invented, the other checked rows with that left side decide.
Judge JudgeOfDependency(RuleColumns columns);

// For a fact of `profile`. Empty if no row can break it.
absl::StatusOr<Judge> JudgeOfFact(const v1::Fact& fact, RuleColumns columns,
                                  const v1::Profile& profile);

}  // namespace tabgen
