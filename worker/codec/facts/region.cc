#include "worker/codec/facts/region.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <set>
#include <span>
#include <utility>

#include "worker/codec/stretch.h"

namespace tabgen {
namespace {

constexpr size_t kNeighbours = 14;
// A neighbour this many times as far as the middle one lies across a gap.
constexpr double kGapFactor = 2.5;
constexpr int kLeastHulls = 6;
constexpr size_t kLeastRowsInHeap = 5;
constexpr size_t kMostHeaps = 4000;
constexpr size_t kMostPoints = 30000;
constexpr double kStripsPerRootOfPoints = 8;

// The point at `index` and its near neighbours. `points` are sorted.
std::vector<Point> Neighbourhood(std::span<const Point> points, int64_t index, double aspect) {
  std::vector<std::pair<double, Point>> nearest;  // A heap, by squared distance.
  for (const int64_t direction : {1, -1}) {
    for (int64_t i = direction > 0 ? index : index - 1; i >= 0 && i < std::ssize(points);
         i += direction) {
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
      const double y = left.x == right.x
                           ? left.y
                           : std::lerp(left.y, right.y, (x - left.x) / (right.x - left.x));
      ys = {std::min(ys.begin, y), std::max(ys.end, y)};
    }
  }
  return ys;
}

// What `crossings` cover, less the ends that only a few of them do: those are an outlier's, or
// reach across a border. Thin cover further in stays, or rows would crowd round the real ones.
Stretches WithoutFringe(const Stretches& crossings) {
  std::vector<std::pair<double, int>> changes;
  for (const Stretch crossing : crossings) {
    changes.insert(changes.end(), {{crossing.begin, 1}, {crossing.end, -1}});
  }
  std::ranges::sort(changes);
  Stretches covered;
  int depth = 0;
  bool is_connected = false;
  for (size_t i = 0; i + 1 < changes.size(); ++i) {
    depth += changes[i].second;
    if (depth == 0) is_connected = false;
    if (depth < kLeastHulls) continue;
    if (!is_connected) covered.push_back({.begin = changes[i].first});
    covered.back().end = changes[i + 1].first;
    is_connected = true;
  }
  return Unite(std::move(covered));
}

}  // namespace

v1::Region FitRegion(std::vector<Point> points, double aspect) {
  std::ranges::sort(points);
  // A point that many rows share is part of the region wherever it lies, as (0, 0) for "unknown".
  std::set<Point> heaps;
  const size_t heap_rows = std::max(kLeastRowsInHeap, points.size() / kMostHeaps);
  for (size_t i = 0; i + heap_rows <= points.size(); ++i) {
    if (points[i] == points[i + heap_rows - 1]) heaps.insert(points[i]);
  }
  points.erase(std::ranges::unique(points).begin(), points.end());
  if (const size_t count = points.size(); count > kMostPoints) {
    for (size_t i = 0; i < kMostPoints; ++i)
      points[i] = points[i * (count - 1) / (kMostPoints - 1)];
    points.resize(kMostPoints);
  }

  // Each strip is judged by one line through it. The lines lie both where the points are dense
  // and at even steps.
  const auto steps = static_cast<size_t>(kStripsPerRootOfPoints / 2 * std::sqrt(points.size()));
  const size_t strays = points.size() / 200;
  std::vector<double> lines;
  for (size_t i = 0; i <= steps; ++i) {
    lines.push_back(points[i * (points.size() - 1) / steps].x);
    lines.push_back(std::lerp(points[strays].x, points[points.size() - 1 - strays].x,
                              static_cast<double>(i) / static_cast<double>(steps)));
  }
  for (const Point& heap : heaps) lines.push_back(heap.x);
  std::ranges::sort(lines);
  lines.erase(std::ranges::unique(lines).begin(), lines.end());

  std::vector<Stretches> crossings(lines.size());
  for (int64_t i = 0; i < std::ssize(points); ++i) {
    const std::vector<Point> near = Neighbourhood(points, i, aspect);
    const auto [left, right] = std::ranges::minmax(near);
    for (auto line = std::ranges::lower_bound(lines, left.x);
         line != lines.end() && *line <= right.x; ++line) {
      crossings[line - lines.begin()].push_back(Crossing(near, *line));
    }
  }

  v1::Region region;
  region.set_right(lines.back());
  for (size_t i = 0; i < lines.size(); ++i) {
    v1::Region::Strip& strip = *region.add_strips();
    strip.set_left(i == 0 ? lines[0] : std::midpoint(lines[i - 1], lines[i]));
    Stretches parts = WithoutFringe(crossings[i]);
    for (auto heap = heaps.lower_bound({lines[i], -INFINITY});
         heap != heaps.end() && heap->x == lines[i]; ++heap) {
      parts.push_back({heap->y, heap->y});
    }
    for (const Stretch part : parts) {
      strip.add_bounds(part.begin);
      strip.add_bounds(part.end);
    }
  }
  return region;
}

}  // namespace tabgen
