#include "worker/profile/fd/relation.h"

#include <utility>

#include "worker/profile/fd/partition.h"

namespace tabgen {

BitSet Relation::Difference(int32_t a, int32_t b) const {
  BitSet columns;
  for (int column = 0; column < column_count(); ++column) {
    if (codes[column][a] != codes[column][b]) columns.Insert(column);
  }
  return columns;
}

Relation MakeRelation(const Table& table, WorkMeter& meter) {
  Partition equal_rows = Partition::Whole(static_cast<int32_t>(table.row_count()));
  Partition refined;
  Refiner refiner;
  for (const TextColumn& column : table.columns) {
    meter.Spend(equal_rows.row_count());
    refiner.Refine(equal_rows, column.codes, static_cast<int32_t>(column.values.size()), refined);
    std::swap(equal_rows, refined);
  }
  Relation relation;
  relation.copies.assign(table.row_count(), 1);
  for (int i = 0; i < equal_rows.cluster_count(); ++i) {
    const auto rows = equal_rows.cluster(i);
    for (const int32_t row : rows) relation.copies[row] = 0;
    relation.copies[rows.front()] = static_cast<int32_t>(rows.size());
  }
  for (const TextColumn& column : table.columns) {
    meter.Spend(table.row_count());
    relation.value_counts.push_back(static_cast<int32_t>(column.values.size()));
    std::vector<int32_t>& codes = relation.codes.emplace_back();
    codes.reserve(table.row_count() - equal_rows.row_count() + equal_rows.cluster_count());
    for (int64_t row = 0; row < table.row_count(); ++row) {
      if (relation.copies[row] > 0) codes.push_back(column.codes[row]);
    }
  }
  std::erase(relation.copies, 0);
  return relation;
}

}  // namespace tabgen
