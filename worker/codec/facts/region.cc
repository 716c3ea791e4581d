#include "worker/codec/facts/region.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <span>
#include <utility>

#include "worker/codec/stretch.h"

namespace tabgen {
namespace {

const size_t kNeighbours = 12;
// A neighbour this many times as far as the middle one lies across a gap.
const double kGapFactor = 2.5;
constexpr size_t kMostPoints = 30000;
const double kStripsPerRootOfPoints = 8;

// The point at `index` and its near neighbours. `points` are sorted.
std::vector<Point> Neighbourhood(std::span<const Point> points, int64_t index, double aspect) {
  std::vector<std::pair<double, Point>> nearest;  // A heap, by squared distance.
  for (const int64_t direction : {1, -1}) {
    for (int64_t i = direction > 0 ? index : index - 1; i >= 0 && i < std::ssize(points); i += direction) {
      const double dx = points[i].x - points[index].x;
      const double dy = (points[i].y - points[index].y) * aspect;
      if (nearest.size() > kNeighbours) {
        if (dx * dx >= nearest.front().first) break;
        if (dx * dx + dy * dy >= nearest.front().first) continue;
        std::ranges::pop_heap(nearest);
        nearest.pop_back();
      }
      nearest.emplace_back(dx * dx + dy * dy, points[i]);
      std::ranges::push_heap(nearest);
    }
  }
  std::ranges::sort_heap(nearest);
  const double limit = kGapFactor * kGapFactor * nearest[nearest.size() / 3].first;
  std::vector<Point> near;
  for (const auto& [distance, point] : nearest) {
    if (distance <= limit) near.push_back(point);
  }
  return near;
}

// The ys at which the convex hull of `points` meets the vertical line at `x`, which it does.
Stretch Crossing(std::span<const Point> points, double x) {
  Stretch ys = {std::numeric_limits<double>::max(), std::numeric_limits<double>::lowest()};
  for (const Point& left : points) {
    if (left.x > x) continue;
    for (const Point& right : points) {
      if (right.x < x) continue;
      const double y = left.x == right.x ? left.y : std::lerp(left.y, right.y, (x - left.x) / (right.x - left.x));
      ys = {std::min(ys.begin, y), std::max(ys.end, y)};
    }
  }
  return ys;
}

}  // namespace

v1::Region FitRegion(std::vector<Point> points, double aspect) {
  std::ranges::sort(points);
  points.erase(std::ranges::unique(points).begin(), points.end());
  if (const size_t count = points.size(); count > kMostPoints) {
    for (size_t i = 0; i < kMostPoints; ++i) points[i] = points[i * (count - 1) / (kMostPoints - 1)];
    points.resize(kMostPoints);
  }

  // Each strip is judged by one line through it. The lines lie both where the points are dense
  // and at even steps.
  const auto steps = static_cast<size_t>(kStripsPerRootOfPoints / 2 * std::sqrt(points.size()));
  std::vector<double> lines;
  for (size_t i = 0; i <= steps; ++i) {
    lines.push_back(points[i * (points.size() - 1) / steps].x);
    lines.push_back(std::lerp(points.front().x, points.back().x, static_cast<double>(i) / static_cast<double>(steps)));
  }
  std::ranges::sort(lines);
  lines.erase(std::ranges::unique(lines).begin(), lines.end());

  std::vector<std::vector<Stretch>> crossings(lines.size());
  for (int64_t i = 0; i < std::ssize(points); ++i) {
    const std::vector<Point> near = Neighbourhood(points, i, aspect);
    const auto [left, right] = std::ranges::minmax(near);
    for (auto line = std::ranges::lower_bound(lines, left.x); line != lines.end() && *line <= right.x; ++line) {
      crossings[line - lines.begin()].push_back(Crossing(near, *line));
    }
  }

  v1::Region region;
  region.set_right(lines.back());
  for (size_t i = 0; i < lines.size(); ++i) {
    v1::Region::Strip& strip = *region.add_strips();
    strip.set_left(i == 0 ? lines[0] : std::midpoint(lines[i - 1], lines[i]));
    for (const Stretch part : Merge(std::move(crossings[i]))) {
      strip.add_bounds(part.begin);
      strip.add_bounds(part.end);
    }
  }
  return region;
}

}  // namespace tabgen
