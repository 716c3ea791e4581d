// Tells real dependencies from accidents. docs/profiling.md explains the measures.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "worker/profile/fd/dependency.h"
#include "worker/profile/fd/partition.h"
#include "worker/profile/fd/relation.h"
#include "worker/profile/work_meter.h"

namespace tabgen {

class Weigher {
 public:
  // Both must outlive the weigher.
  Weigher(const Relation* relation, WorkMeter* meter);

  // Weighs a minimal dependency that holds, given the partition by its left side. It is marked as
  // enforced on its own merits, whether or not others imply it.
  WeighedDependency Weigh(std::span<const int> lhs, int rhs, const Partition& partition);

 private:
  // Rows that share their left side.
  struct Group {
    // Any one of them.
    int32_t row;
    int64_t weight;
  };

  std::vector<Group> GroupsOf(const Partition& partition) const;

  // The log-likelihood ratio between looking `rhs` up in a row's group, and drawing it from all
  // rows.
  double EvidenceOverMarginal(std::span<const Group> groups, int rhs);

  // The same, against drawing it from the rows that agree on the `fewer` columns.
  double EvidenceOver(std::span<const int> fewer, std::span<const Group> groups, int rhs);

  const Relation* relation_;
  WorkMeter* meter_;
  PartitionStack partitions_;
  // How many independent observations each row stands for, and their sum.
  std::vector<int32_t> weights_;
  int64_t total_weight_ = 0;
  // The rows that stand for more than one.
  std::vector<int32_t> repeated_rows_;
  // By column and value, the negative logarithm of the value's share. Filled on first use.
  std::vector<std::vector<float>> surprises_;
};

}  // namespace tabgen
