#include "worker/profile/geometry/area.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "core/status_macros.h"

namespace tabgen {
namespace {

// On average. Long edges would otherwise fill every strip.
constexpr double kStripsPerEdge = 4;
// A point this near a border is on it. In degrees that is a centimetre.
constexpr double kTolerance = 1e-7;

void Transpose(Polygon& polygon) {
  for (Ring& ring : polygon) {
    for (Point& point : ring) std::swap(point.x, point.y);
  }
}

}  // namespace

Area::Area(std::span<const Polygon> polygons) {
  std::vector<Edge> edges;
  double total_width = 0;
  for (int32_t index = 0; index < std::ssize(polygons); ++index) {
    const auto [least, greatest] = std::ranges::minmax(polygons[index].front());
    extent_.push_back({least.x, greatest.x});
    for (const Ring& ring : polygons[index]) {
      for (size_t i = 0; i < ring.size(); ++i) {
        const auto [left, right] = std::minmax(ring[i], ring[(i + 1) % ring.size()]);
        if (left.x < right.x) edges.push_back({left, right, index});
        total_width += right.x - left.x;
      }
    }
  }
  hull_ = {std::ranges::min(extent_, {}, &Interval::low).low,
           std::ranges::max(extent_, {}, &Interval::high).high};
  const double edges_across = total_width / (hull_.high - hull_.low);
  const double strips = static_cast<double>(edges.size()) / std::max(kStripsPerEdge, edges_across);
  strips_.resize(1 + static_cast<size_t>(strips));
  for (const Edge& edge : edges) {
    for (size_t i = StripOf(edge.left.x); i <= StripOf(edge.right.x); ++i) {
      strips_[i].push_back(edge);
    }
  }
}

size_t Area::StripOf(double x) const {
  if (x <= hull_.low) return 0;
  const double share = std::min(1.0, (x - hull_.low) / (hull_.high - hull_.low));
  return static_cast<size_t>(share * static_cast<double>(strips_.size() - 1));
}

std::vector<Interval> Area::Section(double x) const {
  std::vector<Interval> inside;
  std::vector<std::pair<int32_t, double>> crossings;
  // A line through a corner is taken just left of it and just right, which keeps vertical borders.
  for (const bool just_left : {true, false}) {
    crossings.clear();
    for (const auto& [left, right, polygon] : strips_[StripOf(x)]) {
      if (!Interval{left.x, right.x, just_left, !just_left}.Contains(x)) continue;
      crossings.emplace_back(polygon,
                             std::lerp(left.y, right.y, (x - left.x) / (right.x - left.x)));
    }
    std::ranges::sort(crossings);
    for (size_t i = 0; i + 1 < crossings.size(); i += 2) {
      inside.push_back({crossings[i].second, crossings[i + 1].second});
    }
  }
  return inside;
}

bool Area::Contains(Point point) const {
  return std::ranges::any_of(Section(point.x), [&](const Interval& ys) {
    return point.y >= ys.low - kTolerance && point.y <= ys.high + kTolerance;
  });
}

absl::StatusOr<Areas> Areas::Of(const v1::PolygonRule& rule, Axes axes) {
  ASSIGN_OR_RETURN(std::vector<Feature> features, ParseGeoJson(rule.geojson()));
  std::map<std::string, std::vector<Polygon>> polygons_of_value;
  for (Feature& feature : features) {
    const bool has_category = !rule.category().empty();
    if (has_category && !feature.properties.contains(rule.property())) continue;
    auto& polygons = polygons_of_value[has_category ? feature.properties[rule.property()] : ""];
    for (Polygon& polygon : feature.polygons) {
      if (axes == Axes::kLatitudeFirst) Transpose(polygon);
      polygons.push_back(std::move(polygon));
    }
  }
  Areas areas;
  for (const auto& [value, polygons] : polygons_of_value) {
    areas.of_value_.try_emplace(value, polygons);
  }
  return areas;
}

const Area* Areas::Find(std::string_view value) const {
  const auto found = of_value_.find(value);
  return found == of_value_.end() ? nullptr : &found->second;
}

}  // namespace tabgen
