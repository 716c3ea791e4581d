// A column's distinct cells, counted, as the readers of its type look at them.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "core/table.h"

namespace tabgen {

// Whether the cell is a usual way to say that there is no value, such as `NA` or `0000-00-00`.
// Among labels it may be a label all the same.
bool SpellsMissing(std::string_view cell);

// A distinct cell text, and the number of rows that have it.
struct CountedCell {
  std::string_view text;
  int64_t rows;
};

// Has views of the column's cells.
struct ColumnCells {
  explicit ColumnCells(const TextColumn& column);

  // How many rows may hold something else without changing the column's type: one in fifty, or in
  // a short column up to three and one in ten.
  int64_t allowed_strays() const;

  std::vector<CountedCell> present;
  std::vector<CountedCell> missing;
  int64_t present_rows = 0;
  // The cells of a few of the present rows, spread evenly. A type is tried on these first.
  std::vector<std::string_view> sample;
};

}  // namespace tabgen
