// The part of the plane that a cloud of points covers.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tabgen/v1/manifest.pb.h"
#include "worker/profile/column_view.h"
#include "worker/profile/geometry/point.h"

namespace tabgen {

// A region for each of the `groups` whose points show one, with the group as its `piece`, in rising
// order. `groups` has an entry for each row, or none if all rows are in the group 0.
//
// A region is the union of the convex hulls of each point and its nearest neighbours, less its
// fringe. That follows bays and leaves lakes and the sea between islands empty, and never reaches
// beyond the points. Points show none if the region of most of them misses many of the others.
std::vector<v1::Region> FitRegions(const ColumnView& x, const ColumnView& y,
                                   std::span<const int32_t> groups);

bool Covers(const v1::Region& region, Point point);

}  // namespace tabgen
