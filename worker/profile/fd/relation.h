// A table as dependency discovery sees it.
#pragma once

#include <cstdint>
#include <vector>

#include "core/table.h"
#include "worker/profile/bit_set.h"
#include "worker/profile/work_meter.h"

namespace tabgen {

// A table's distinct rows, with each cell as a code that stands for its text.
struct Relation {
  int column_count() const { return static_cast<int>(codes.size()); }
  int32_t row_count() const { return static_cast<int32_t>(copies.size()); }

  // The columns in which two rows differ.
  BitSet Difference(int32_t a, int32_t b) const;

  // By column, then by row.
  std::vector<std::vector<int32_t>> codes;
  // Each column's codes are below this.
  std::vector<int32_t> value_counts;
  // How often each row stands in the table.
  std::vector<int32_t> copies;
};

Relation MakeRelation(const Table& table, WorkMeter& meter);

}  // namespace tabgen
