// The part of the plane that declared polygons cover, their borders included.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"

#include "tabgen/v1/constraint.pb.h"
#include "worker/profile/geometry/geojson.h"
#include "worker/profile/interval.h"

namespace tabgen {

// Thread-safe. The intervals that it gives are in no order, and may overlap.
class Area {
 public:
  // There is at least one polygon.
  explicit Area(std::span<const Polygon> polygons);

  // The xs at which there is any of it.
  const std::vector<Interval>& extent() const { return extent_; }

  // The ys at which the vertical line at `x` is in it.
  std::vector<Interval> Section(double x) const;

  bool Contains(Point point) const;

 private:
  struct Edge {
    Point left;
    Point right;
    int32_t polygon;
  };

  size_t StripOf(double x) const;

  std::vector<Interval> extent_;
  Interval hull_;
  // Even strips of the hull, each with the edges that reach into it. No edge is vertical.
  std::vector<std::vector<Edge>> strips_;
};

// The area of each value of a rule's category.
class Areas {
 public:
  enum class Axes { kLongitudeFirst, kLatitudeFirst };

  // A rule with a category must name its `property`.
  static absl::StatusOr<Areas> Of(const v1::PolygonRule& rule, Axes axes);

  // Null if no feature has the value. Without a category, the value is empty.
  const Area* Find(std::string_view value) const;

 private:
  absl::flat_hash_map<std::string, Area> of_value_;
};

}  // namespace tabgen
