// Finds how much of a code's beginning says something about the rest of its row, as the first
// digits of a postcode give its state.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/table.h"
#include "tabgen/v1/table.pb.h"
#include "worker/profile/work_meter.h"

namespace tabgen {

// Beyond what nearly all of a column's values begin with.
inline constexpr size_t kLongestPrefix = 8;

// Lengths in characters. 0 if there is no such prefix.
struct TellingPrefix {
  // The shortest that predicts other columns about as well as any does.
  size_t best = 0;
  // The same among those that determine a column without exception.
  size_t exact = 0;
};

// Works on a sample of the table as it was when the finder was made.
class PrefixFinder {
 public:
  PrefixFinder(const Table& table, const v1::TableLayout& layout);

  // Only prefixes that many different values share count. `cells` is the table's `column`.
  TellingPrefix Find(int column, const TextColumn& cells, WorkMeter& meter) const;

 private:
  // A column that a prefix may predict.
  struct Witness {
    int column = 0;
    // For each sampled row: its code, or its quartile among many numbers.
    std::vector<int32_t> classes;
  };

  // In a random order, since a sorted table's neighbours are alike anyway.
  std::vector<int64_t> rows_;
  std::vector<Witness> witnesses_;
};

}  // namespace tabgen
