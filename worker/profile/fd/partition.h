// Stripped partitions, also known as position list indexes.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "worker/profile/fd/relation.h"
#include "worker/profile/work_meter.h"

namespace tabgen {

// The clusters of rows that agree on some columns. A row that agrees with no other is left out.
class Partition {
 public:
  // The partition by no columns.
  static Partition Whole(int32_t rows);

  int cluster_count() const { return static_cast<int>(starts_.size()) - 1; }
  int32_t row_count() const { return starts_.back(); }

  std::span<const int32_t> cluster(int i) const {
    return {rows_.data() + starts_[i], rows_.data() + starts_[i + 1]};
  }

 private:
  friend class Refiner;

  // May be longer than `row_count()`, since its memory is reused.
  std::vector<int32_t> rows_;
  std::vector<int32_t> starts_ = {0};
};

// Splits partitions by one more column. It holds scratch memory only.
class Refiner {
 public:
  // `codes` has a value below `value_count` for each row. `out` must not be `coarse`.
  void Refine(const Partition& coarse, std::span<const int32_t> codes, int32_t value_count,
              Partition& out);

 private:
  void Split(std::span<const int32_t> rows, std::span<const int32_t> codes, Partition& out);

  // For each value, first its count and then its next place in the output. Zero between clusters.
  std::vector<int32_t> slots_;
  std::vector<int32_t> seen_;
};

// Computes partitions, and keeps those by each prefix of the last list of columns, so that a
// depth-first search pays only for the columns that changed.
class PartitionStack {
 public:
  // Both must outlive the stack.
  PartitionStack(const Relation* relation, WorkMeter* meter);

  // Valid until the next call.
  const Partition& By(std::span<const int> columns);

 private:
  const Relation* relation_;
  WorkMeter* meter_;
  Refiner refiner_;
  std::vector<int> columns_;
  // Entry i is the partition by the first i of `columns_`.
  std::vector<Partition> partitions_;
};

}  // namespace tabgen
