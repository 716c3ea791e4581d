#include "worker/profile/fd/partition.h"

#include <algorithm>
#include <numeric>

namespace tabgen {

Partition Partition::Whole(int32_t rows) {
  Partition whole;
  if (rows < 2) return whole;
  whole.rows_.resize(rows);
  std::iota(whole.rows_.begin(), whole.rows_.end(), 0);
  whole.starts_.push_back(rows);
  return whole;
}

void Refiner::Refine(const Partition& coarse, std::span<const int32_t> codes, int32_t value_count,
                     Partition& out) {
  if (std::ssize(slots_) < value_count) {
    slots_.resize(value_count);
    seen_.resize(value_count + 1);
  }
  // The place after the last takes the rows that are left out.
  if (std::ssize(out.rows_) <= coarse.row_count()) out.rows_.resize(coarse.row_count() + 1);
  out.starts_.resize(1);
  for (int i = 0; i < coarse.cluster_count(); ++i) {
    const std::span<const int32_t> rows = coarse.cluster(i);
    if (rows.size() > 2) {
      Split(rows, codes, out);
    } else if (codes[rows[0]] == codes[rows[1]]) {
      std::ranges::copy(rows, &out.rows_[out.row_count()]);
      out.starts_.push_back(out.row_count() + 2);
    }
  }
}

// A counting sort, without branches on the rows' values, which would be mispredicted.
void Refiner::Split(std::span<const int32_t> rows, std::span<const int32_t> codes, Partition& out) {
  size_t distinct = 0;
  for (const int32_t row : rows) {
    seen_[distinct] = codes[row];
    distinct += slots_[codes[row]]++ == 0;
  }
  const std::span<const int32_t> values(seen_.data(), distinct);
  const auto discard = static_cast<int32_t>(out.rows_.size()) - 1;
  for (const int32_t value : values) {
    const int32_t count = slots_[value];
    slots_[value] = count > 1 ? out.row_count() : discard;
    if (count > 1) out.starts_.push_back(out.row_count() + count);
  }
  for (const int32_t row : rows) out.rows_[slots_[codes[row]]++] = row;
  for (const int32_t value : values) slots_[value] = 0;
}

PartitionStack::PartitionStack(const Relation* relation, WorkMeter* meter)
    : relation_(relation), meter_(meter), partitions_{Partition::Whole(relation->row_count())} {}

const Partition& PartitionStack::By(std::span<const int> columns) {
  const size_t kept = std::ranges::mismatch(columns, columns_).in1 - columns.begin();
  if (kept == columns.size()) return partitions_[kept];
  columns_.assign(columns.begin(), columns.end());
  if (partitions_.size() <= columns.size()) partitions_.resize(columns.size() + 1);
  for (size_t i = kept; i < columns.size(); ++i) {
    meter_->Spend(1 + partitions_[i].row_count() + partitions_[i].cluster_count());
    refiner_.Refine(partitions_[i], relation_->codes[columns[i]],
                    relation_->value_counts[columns[i]], partitions_[i + 1]);
  }
  return partitions_[columns.size()];
}

}  // namespace tabgen
