// A typed column with its values counted and its numbers parsed and sorted.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/table.h"
#include "tabgen/v1/table.pb.h"

namespace tabgen {

// Both arguments must outlive the view.
class ColumnView {
 public:
  ColumnView(const TextColumn& cells, const v1::Column& column);

  const TextColumn& cells() const { return *cells_; }
  const v1::Column& column() const { return *column_; }
  const std::string& name() const { return cells_->name; }
  int64_t rows() const { return std::ssize(cells_->codes); }

  int32_t code(int64_t row) const { return cells_->codes[row]; }
  // For each code.
  const std::vector<int64_t>& counts() const { return counts_; }

  // NaN for a cell that is no number.
  double number(int64_t row) const { return numbers_[code(row)]; }
  double NumberOfCode(int32_t code) const { return numbers_[code]; }
  // The codes of the numbers, in rising order.
  const std::vector<int32_t>& number_codes() const { return number_codes_; }

  // A copy whose numbers are on the scale of `other`, a comparable column.
  ColumnView Rescaled(const v1::Column& other) const;

 private:
  const TextColumn* cells_;
  const v1::Column* column_;
  std::vector<int64_t> counts_;
  std::vector<double> numbers_;
  std::vector<int32_t> number_codes_;
};

// Up to `count` rows, spread evenly over the table. Searches try candidates on these first.
std::vector<int64_t> SpreadRows(int64_t rows, int64_t count);

}  // namespace tabgen
