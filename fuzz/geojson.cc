// Any text is refused, or gives polygons whose area can be cut at each of their corners.
#include "worker/profile/geometry/geojson.h"

#include <cmath>

#include "fuzz/fuzz.h"

#include "worker/profile/geometry/area.h"

namespace tabgen {
namespace {

void CutAtCorners(const Area& area, const Ring& ring) {
  Require(ring.size() >= 3, "a ring has three corners");
  for (const Point corner : ring) {
    for (const Interval& ys : area.Section(corner.x)) {
      Require(std::isfinite(ys.high - ys.low) && ys.low <= ys.high, "a section is an interval");
    }
  }
}

}  // namespace

void Fuzz(std::string_view input) {
  const absl::StatusOr<std::vector<Feature>> features = ParseGeoJson(input);
  if (!features.ok()) {
    Require(absl::IsInvalidArgument(features.status()), features.status().message());
    return;
  }
  for (const Feature& feature : *features) {
    const Area area(feature.polygons);
    for (const Polygon& polygon : feature.polygons) {
      for (const Ring& ring : polygon) CutAtCorners(area, ring);
    }
  }
}

}  // namespace tabgen
