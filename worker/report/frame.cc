#include "worker/report/frame.h"

#include <utility>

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

Table Frame::Cells() const {
  Table cells = {.dialect = table().dialect, .storage = table().storage};
  for (const TextColumn& all : table().columns) {
    TextColumn column = {
        .name = all.name, .declared_type = all.declared_type, .storage = all.storage};
    std::vector<int32_t> new_codes(all.values.size(), -1);
    for (const int64_t row : table_rows()) {
      int32_t& code = new_codes[all.codes[row]];
      if (code < 0) {
        code = static_cast<int32_t>(column.values.size());
        column.values.push_back(all.values[all.codes[row]]);
      }
      column.codes.push_back(code);
    }
    cells.columns.push_back(std::move(column));
  }
  return cells;
}

Frame Frame::Slice(int64_t begin, int64_t count) const {
  Frame slice = *this;
  slice.begin_ += begin;
  slice.rows_ = count;
  return slice;
}

}  // namespace tabgen::report
