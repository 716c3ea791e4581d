#include "worker/report/frame.h"

#include <utility>

#include "worker/profile/text_columns.h"

namespace tabgen::report {

Frame::Frame(std::shared_ptr<const Table> table, std::vector<int64_t> rows,
             const FeatureList& features)
    : rows_(std::ssize(rows)) {
  Storage storage = {std::move(table), std::move(rows), static_cast<int>(features.main.size())};
  for (int i = 0; i < features.size(); ++i) {
    storage.values.push_back(FeatureValues(features[i], *storage.table, storage.table_rows));
  }
  storage_ = std::make_shared<const Storage>(std::move(storage));
}

Table Frame::Cells() const { return TakeRows(table(), table_rows()); }

Frame Frame::Slice(int64_t begin, int64_t count) const {
  Frame slice = *this;
  slice.begin_ += begin;
  slice.rows_ = count;
  return slice;
}

}  // namespace tabgen::report
