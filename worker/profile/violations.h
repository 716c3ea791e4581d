// Says which rows of a table break the rules of a profile.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "core/table.h"
#include "tabgen/v1/profile.pb.h"

namespace tabgen {

// How one dependency, fact or constraint fares in a table.
struct RuleCheck {
  // Such as `zip -> city` or `start <= end`.
  std::string name;
  // Names. A dependency's right side is the last, and a polygon's or a region's category the first.
  std::vector<std::string> columns;
  // Whether the spec gave it.
  bool declared = false;
  // For each row: whether the rule says anything about it, which it does not about a missing
  // number, and whether the row breaks it. A row that breaks it is one that it applies to.
  std::vector<bool> applies;
  std::vector<bool> broken;
};

// Checks `rows` against the profile's declared and well-supported dependencies, and its facts,
// whether they are enforced or not. The same profile always gives the same rules in the same order.
// A row breaks a rule about the items of an array if any of its items does.
//
// `profile` is that of `real`, as ProfileAsItIs makes it. `real` supplies each dependency's right
// sides and each region's extent, and may be `rows` itself. Cells are read in the profile's formats
// and compared by value. INVALID_ARGUMENT if either table lacks a column that a rule is about.
absl::StatusOr<std::vector<RuleCheck>> CheckRows(const v1::Profile& profile, const Table& real,
                                                 const Table& rows);

// The same for the rules that are declared and enforced, in a table's own rows: the dependencies,
// and then the facts, each in the profile's order.
absl::StatusOr<std::vector<RuleCheck>> CheckDeclared(const v1::Profile& profile,
                                                     const Table& table);

}  // namespace tabgen
