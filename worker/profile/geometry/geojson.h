// Reads the polygons of a GeoJSON text (RFC 7946).
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

#include "worker/profile/geometry/point.h"

namespace tabgen {

// At least three corners. The last is joined to the first.
using Ring = std::vector<Point>;
// An outline, and then its holes.
using Polygon = std::vector<Ring>;

struct Feature {
  // Those that are strings, numbers or booleans, as text. `id` is the feature's own, if it has one.
  std::map<std::string, std::string> properties;
  // At least one.
  std::vector<Polygon> polygons;
};

// Takes a Polygon, a MultiPolygon, a Feature or a FeatureCollection, and skips features with other
// geometries. INVALID_ARGUMENT if the text is malformed, is too large, or has no polygon.
absl::StatusOr<std::vector<Feature>> ParseGeoJson(std::string_view text);

}  // namespace tabgen
