#include <algorithm>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"

#include "worker/profile/checks/judges.h"
#include "worker/profile/privacy/vocabulary.h"

namespace tabgen {
namespace {

using IdPair = std::pair<int32_t, int32_t>;

// For each row of either table, a number below `count` that stands for its left side.
struct Groups {
  std::vector<int32_t> real;
  std::vector<int32_t> checked;
  size_t count = 0;
};

Groups GroupRows(RuleColumns columns) {
  const PairedColumn& any = *columns.front();
  Groups groups = {std::vector<int32_t>(any.real().rows()),
                   std::vector<int32_t>(any.checked().rows()), 1};
  for (const PairedColumn* column : columns.first(columns.size() - 1)) {
    absl::flat_hash_map<IdPair, int32_t> finer;
    const auto refine = [&](int32_t& group, int32_t id) {
      group = finer.try_emplace({group, id}, finer.size()).first->second;
    };
    for (int64_t row = 0; int32_t& group : groups.real) refine(group, column->RealId(row++));
    for (int64_t row = 0; int32_t& group : groups.checked) refine(group, column->id(row++));
    groups.count = finer.size();
  }
  return groups;
}

struct Majority {
  int64_t group_rows = 0;
  int64_t votes = 0;
  int32_t id = PairedColumn::kNoId;
};

// For each group.
template <typename IdOfRow>
std::vector<Majority> Vote(const std::vector<int32_t>& groups, size_t count, IdOfRow id_of_row) {
  std::vector<Majority> majorities(count);
  absl::flat_hash_map<IdPair, int64_t> tallies;
  for (int64_t row = 0; const int32_t group : groups) {
    const int32_t id = id_of_row(row++);
    Majority& majority = majorities[group];
    ++majority.group_rows;
    if (const int64_t votes = ++tallies[{group, id}]; votes > majority.votes) {
      majority = {majority.group_rows, votes, id};
    }
  }
  return majorities;
}

}  // namespace

Judge JudgeOfDependency(RuleColumns columns) {
  const PairedColumn* rhs = columns.back();
  Groups groups = GroupRows(columns);
  // Such a value equals a real one only by coincidence.
  const bool is_invented = std::ranges::any_of(
      columns, [](const PairedColumn* column) { return IsInvented(column->column().type()); });
  if (is_invented) groups.real.clear();
  auto real = Vote(groups.real, groups.count, [&](int64_t row) { return rhs->RealId(row); });
  auto own = Vote(groups.checked, groups.count, [&](int64_t row) { return rhs->id(row); });
  return [rhs, real = std::move(real), own = std::move(own),
          group_of_row = std::move(groups.checked)](int64_t row) {
    const int32_t group = group_of_row[row];
    if (real[group].group_rows > 0) return KeptIf(rhs->id(row) == real[group].id);
    return own[group].group_rows > 1 ? KeptIf(rhs->id(row) == own[group].id)
                                     : Verdict::kSaysNothing;
  };
}

}  // namespace tabgen
