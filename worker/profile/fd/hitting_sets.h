// Enumerates the minimal hitting sets of a hypergraph that is revealed while the search runs.
//
// The search is Murakami and Uno's MMCS. Birnick and others showed that it misses nothing if each
// set that it proposes is either confirmed, or answered with edges that the set does not hit.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"

#include "worker/profile/bit_set.h"
#include "worker/profile/work_meter.h"

namespace tabgen {

// Given a minimal hitting set of the edges known so far, returns edges that it misses, or none if
// it hits the whole hypergraph.
using HittingSetCheck = absl::FunctionRef<std::vector<BitSet>(std::span<const int> vertices)>;

struct HittingSetLimits {
  // Most vertices in a set.
  int size;
  // The search stops when the meter has reached this.
  int64_t work;
};

// Removes the edges that contain another, which change no hitting set, and puts small ones first.
void MinimizeEdges(std::vector<BitSet>& edges, WorkMeter& meter);

// Calls `check` once on each minimal hitting set among `vertices` that is within the limits, and on
// sets that it then rejects. Appends what `check` returns to `edges`. Returns whether the search
// was exhaustive, so that no limit hid a set.
bool EnumerateHittingSets(const BitSet& vertices, std::vector<BitSet>& edges,
                          const HittingSetLimits& limits, HittingSetCheck check, WorkMeter& meter);

}  // namespace tabgen
