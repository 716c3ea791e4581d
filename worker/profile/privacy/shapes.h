// Turns patterns into the shapes from which an `Inventor` spells cells.
#pragma once

#include <cstdint>
#include <span>

#include "absl/container/flat_hash_set.h"

#include "tabgen/v1/privacy.pb.h"
#include "worker/profile/privacy/habits.h"
#include "worker/profile/privacy/pattern.h"

namespace tabgen {

// A text for `pattern` whose `HashIgnoringCase` is not yet in `taken`, and then is.
std::string ClaimStandIn(const Pattern& pattern, absl::flat_hash_set<uint64_t>& taken);

// Adds a shape for each group, with a stand-in that is not among `taken`.
// Codes try to have `room` for that many cells before they widen.
void AddShapes(std::span<const PatternGroup> groups, const Habits& habits, double room,
               absl::flat_hash_set<uint64_t> taken, v1::Invention& invention);

}  // namespace tabgen
