// A point in the plane.
#pragma once

#include <compare>

namespace tabgen {

struct Point {
  auto operator<=>(const Point&) const = default;

  double x = 0;
  double y = 0;
};

}  // namespace tabgen
