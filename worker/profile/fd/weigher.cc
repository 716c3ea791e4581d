#include "worker/profile/fd/weigher.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tabgen {
namespace {

// Enforcing confines columns to the combinations that were seen. Where most of those were seen only
// once, that would copy single rows.
constexpr double kMinCoverage = 0.5;
// Several columns have many more combinations that are valid but were not seen.
constexpr double kMinCoverageOfSeveral = 0.9;

// Equal rows are usually copies, which would confirm any dependency. They are observations of their
// own only if the table has few possible rows and has seen them all, which for d rows takes about
// d ln d draws.
bool CopiesAreObservations(const Relation& relation) {
  const double rows = std::accumulate(relation.copies.begin(), relation.copies.end(), 0.0);
  const double distinct = relation.row_count();
  return rows >= distinct * std::max(4.0, std::log(distinct));
}

// The logarithm of the number of dependencies with a left side of this size that could be tried.
double LogCandidates(int columns, int lhs_size) {
  double log_count = std::log(columns);
  for (int i = 1; i <= lhs_size; ++i) log_count += std::log(static_cast<double>(columns - i) / i);
  return log_count;
}

}  // namespace

Weigher::Weigher(const Relation* relation, WorkMeter* meter)
    : relation_(relation),
      meter_(meter),
      partitions_(relation, meter),
      weights_(relation->copies),
      surprises_(relation->column_count()) {
  if (!CopiesAreObservations(*relation)) std::ranges::fill(weights_, 1);
  for (int32_t row = 0; row < relation->row_count(); ++row) {
    total_weight_ += weights_[row];
    if (weights_[row] > 1) repeated_rows_.push_back(row);
  }
}

WeighedDependency Weigher::Weigh(std::span<const int> lhs, int rhs, const Partition& partition) {
  WeighedDependency result = {.lhs = {lhs.begin(), lhs.end()}, .rhs = rhs};
  std::ranges::sort(result.lhs);
  const auto total = static_cast<double>(total_weight_);
  if (lhs.empty()) {
    // Laplace's rule of succession.
    return {.rhs = rhs, .evidence = std::log(total), .coverage = 1, .enforced = true};
  }

  const std::vector<Group> groups = GroupsOf(partition);
  if (groups.empty()) return result;
  meter_->Spend(partition.row_count() + std::ssize(repeated_rows_));
  double covered = 0;
  double largest = 0;
  for (const Group& group : groups) {
    covered += static_cast<double>(group.weight);
    largest = std::max(largest, static_cast<double>(group.weight));
  }
  result.coverage = covered / total;

  const double correction = LogCandidates(relation_->column_count(), static_cast<int>(lhs.size()));
  result.evidence = EvidenceOverMarginal(groups, rhs) - correction;
  // Where fewer columns predict nearly every row, another can split off the exceptions by chance.
  for (size_t i = 0; lhs.size() > 1 && i < lhs.size() && result.IsSignificant(); ++i) {
    std::vector<int> fewer(lhs.begin(), lhs.end());
    fewer.erase(fewer.end() - 1 - static_cast<ptrdiff_t>(i));
    result.evidence = std::min(result.evidence, EvidenceOver(fewer, groups, rhs) - correction);
  }
  result.evidence = std::max(0.0, result.evidence);

  // One large group, such as the missing cells, must not cover for a left side that is otherwise
  // unique.
  result.enforced = result.IsSignificant() &&
                    covered - largest >= kMinCoverage * (total - largest) &&
                    (lhs.size() == 1 || result.coverage >= kMinCoverageOfSeveral);
  return result;
}

std::vector<Weigher::Group> Weigher::GroupsOf(const Partition& partition) const {
  std::vector<Group> groups;
  std::vector<bool> clustered(repeated_rows_.empty() ? 0 : weights_.size());
  for (int i = 0; i < partition.cluster_count(); ++i) {
    Group& group = groups.emplace_back(Group{.row = partition.cluster(i).front()});
    for (const int32_t row : partition.cluster(i)) {
      group.weight += weights_[row];
      if (!clustered.empty()) clustered[row] = true;
    }
  }
  for (const int32_t row : repeated_rows_) {
    if (!clustered[row]) groups.push_back({.row = row, .weight = weights_[row]});
  }
  return groups;
}

double Weigher::EvidenceOverMarginal(std::span<const Group> groups, int rhs) {
  const std::vector<int32_t>& codes = relation_->codes[rhs];
  std::vector<float>& surprises = surprises_[rhs];
  if (surprises.empty()) {
    std::vector<double> counts(relation_->value_counts[rhs]);
    for (size_t row = 0; row < codes.size(); ++row) counts[codes[row]] += weights_[row];
    for (const double count : counts) {
      surprises.push_back(static_cast<float>(std::log(static_cast<double>(total_weight_) / count)));
    }
  }
  // A group's first row gives the value away, and each further one is a prediction that came true.
  double evidence = 0;
  double most_surprising = 0;
  for (const Group& group : groups) {
    const double surprise = surprises[codes[group.row]];
    evidence += static_cast<double>(group.weight - 1) * surprise;
    most_surprising = std::max(most_surprising, surprise);
  }
  // A single pair of nearly equal rows proves nothing, however rare their value.
  return evidence - most_surprising;
}

double Weigher::EvidenceOver(std::span<const int> fewer, std::span<const Group> groups, int rhs) {
  const std::vector<int32_t>& codes = relation_->codes[rhs];
  const Partition& coarse = partitions_.By(fewer);
  meter_->Spend(2 * int64_t{coarse.row_count()} + relation_->row_count() / 4);
  // For each row, the share of its value in its coarser cluster.
  std::vector<float> shares(codes.size(), 1);
  std::vector<int32_t> counts(relation_->value_counts[rhs]);
  for (int i = 0; i < coarse.cluster_count(); ++i) {
    int32_t weight = 0;
    for (const int32_t row : coarse.cluster(i)) {
      counts[codes[row]] += weights_[row];
      weight += weights_[row];
    }
    for (const int32_t row : coarse.cluster(i)) {
      shares[row] = static_cast<float>(counts[codes[row]]) / static_cast<float>(weight);
    }
    for (const int32_t row : coarse.cluster(i)) counts[codes[row]] = 0;
  }
  double evidence = 0;
  for (const Group& group : groups) {
    evidence -= static_cast<double>(group.weight - 1) * std::log(shares[group.row]);
  }
  return evidence;
}

}  // namespace tabgen
