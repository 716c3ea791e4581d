// The numbers between two bounds.
#pragma once

#include <limits>

#include "tabgen/v1/fact.pb.h"

namespace tabgen {

struct Interval {
  bool Contains(double number) const {
    return (low_excluded ? number > low : number >= low) &&
           (high_excluded ? number < high : number <= high);
  }

  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
  bool low_excluded = false;
  bool high_excluded = false;
};

inline Interval NumbersOf(const v1::Bands::Band& band) {
  Interval numbers;
  if (band.has_low()) numbers.low = band.low();
  if (band.has_high()) numbers.high = band.high();
  return numbers;
}

}  // namespace tabgen
