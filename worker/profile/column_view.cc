#include "worker/profile/column_view.h"

#include <algorithm>
#include <limits>

#include "core/cell_format.h"
#include "worker/profile/number_scale.h"
#include "worker/profile/text_columns.h"

namespace tabgen {

ColumnView::ColumnView(const TextColumn& cells, const v1::Column& column)
    : cells_(&cells),
      column_(&column),
      counts_(CountValues(cells)),
      numbers_(cells.values.size(), std::numeric_limits<double>::quiet_NaN()) {
  if (!IsNumeric(column)) return;
  for (int32_t code = 0; code < std::ssize(cells.values); ++code) {
    if (const auto number = ParseNumber(cells.values[code], column)) {
      numbers_[code] = *number;
      number_codes_.push_back(code);
    }
  }
  std::ranges::stable_sort(number_codes_, {}, [&](int32_t code) { return numbers_[code]; });
}

ColumnView ColumnView::Rescaled(const v1::Column& other) const {
  ColumnView copy = *this;
  for (double& number : copy.numbers_) number = Rescale(number, *column_, other);
  return copy;
}

std::vector<int64_t> SpreadRows(int64_t rows, int64_t count) {
  std::vector<int64_t> spread(std::min(rows, count));
  for (int64_t i = 0; i < std::ssize(spread); ++i) spread[i] = i * rows / std::ssize(spread);
  return spread;
}

}  // namespace tabgen
