// The part of the plane that a cloud of points covers.
#pragma once

#include <vector>

#include "tabgen/v1/manifest.pb.h"

namespace tabgen {

struct Point {
  auto operator<=>(const Point&) const = default;

  double x = 0;
  double y = 0;
};

// The union of the convex hulls of each point and its nearest neighbours, less its fringe. That
// follows bays and leaves lakes and the sea between islands empty, and never reaches beyond the
// points, of which there is at least one. A step of 1 in y is as long as one of `aspect` in x.
v1::Region FitRegion(std::vector<Point> points, double aspect);

}  // namespace tabgen
