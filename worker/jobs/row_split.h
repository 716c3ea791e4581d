// Which rows training holds out.
#pragma once

#include <cstdint>
#include <vector>

#include "core/table.h"

namespace tabgen {

struct RowSplit {
  std::vector<int64_t> training;
  std::vector<int64_t> validation;
};

// Holds out a tenth of the rows, and at most 1,500, or fewer of a wide table. The copies of a rare
// row stay on one side, or learning it by heart would look like progress. A table too small to
// spare a row has none held out. `table` is as it was read.
RowSplit SplitRows(const Table& table, uint64_t seed);

}  // namespace tabgen
