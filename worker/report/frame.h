// Rows of a table as the values of its features.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/table.h"
#include "worker/report/feature_list.h"

namespace tabgen::report {

// Immutable. Copies and slices share their cells. The rows are in random order, so that the first
// few are a fair sample.
class Frame {
 public:
  Frame() = default;
  // Takes `rows` of `table`, which the caller has shuffled.
  Frame(std::shared_ptr<const Table> table, std::vector<int64_t> rows, const FeatureList& features);

  int64_t rows() const { return rows_; }
  // The number of main features. The details have the columns after theirs.
  int columns() const { return storage_->main_features; }
  std::span<const double> operator[](int column) const {
    return std::span(storage_->values[column]).subspan(begin_, rows_);
  }

  // The first `count` rows, or all if there are fewer.
  Frame Head(int64_t count) const { return Slice(0, std::min(count, rows_)); }
  // All but the first `count` rows.
  Frame Skip(int64_t count) const { return Slice(count, rows_ - count); }

  // The rows' cells as a table of their own.
  Table Cells() const;

  // Where the rows came from.
  const Table& table() const { return *storage_->table; }
  std::span<const int64_t> table_rows() const {
    return std::span(storage_->table_rows).subspan(begin_, rows_);
  }

 private:
  struct Storage {
    std::shared_ptr<const Table> table;
    std::vector<int64_t> table_rows;
    int main_features = 0;
    std::vector<std::vector<double>> values;
  };

  Frame Slice(int64_t begin, int64_t count) const;

  std::shared_ptr<const Storage> storage_;
  int64_t begin_ = 0;
  int64_t rows_ = 0;
};

}  // namespace tabgen::report
