// A column's distinct numbers, and the steps in which they go.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace tabgen {

struct SeenNumber {
  double number = 0;
  int64_t count = 0;
  // As `Rarity` counts them.
  int32_t holders = 0;
  // Empty if it was never written, as a remainder was not.
  std::string_view text;
  // Whether a fact names it, so that it needs a piece of its own.
  bool keep = false;
};

int64_t CountRows(std::span<const SeenNumber> numbers);

// The greatest power of ten that divides all of `run`, which is sorted and not empty.
double UnitOf(std::span<const SeenNumber> run);

// What all of a column's numbers are multiples of: `multiple` times `unit`, such as 25 times 0.01.
struct Grid {
  explicit Grid(std::span<const SeenNumber> numbers);

  // The step for new numbers as round as `round_unit`, a power of ten, that stay on the grid.
  double StepFor(double round_unit) const;

  double unit;
  int64_t multiple = 0;
};

}  // namespace tabgen
