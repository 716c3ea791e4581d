// Sets of a column's values.
//
// Lay a column's input cells side by side in the codec's order, one unit each. Every value, symbol
// and range of numbers is then a stretch of that axis, as long as it is frequent.
#pragma once

#include <span>
#include <vector>

namespace tabgen {

// [begin, end).
struct Stretch {
  double length() const { return end - begin; }
  bool operator==(const Stretch&) const = default;

  double begin = 0;
  double end = 0;
};

using Stretches = std::vector<Stretch>;

// Sorts stretches, joins those that overlap or touch, and drops the empty ones.
Stretches Unite(Stretches stretches);

// The parts of `whole` outside `stretches`, which are sorted and do not overlap.
Stretches Complement(std::span<const Stretch> stretches, Stretch whole);

// The values that a cell may still take.
class Allowed {
 public:
  // Allows `whole`, which is not empty, and nothing else.
  void Reset(Stretch whole) { stretches_.assign(1, whole); }

  // Keeps only what also lies in `others`, which are sorted and do not overlap.
  void Intersect(std::span<const Stretch> others);

  bool Overlaps(Stretch other) const;
  // `others` are sorted and do not overlap.
  bool Overlaps(std::span<const Stretch> others) const;

  // Sorted, not overlapping, and none of them empty.
  std::span<const Stretch> stretches() const { return stretches_; }

 private:
  Stretches stretches_;
  Stretches scratch_;
};

}  // namespace tabgen
