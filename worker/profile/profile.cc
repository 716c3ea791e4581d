#include "worker/profile/profile.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include "core/status_macros.h"
#include "worker/profile/column_order.h"
#include "worker/profile/column_types.h"
#include "worker/profile/facts/find_facts.h"
#include "worker/profile/fd/cover.h"
#include "worker/profile/fd/dependency.h"
#include "worker/profile/fd/discovery.h"
#include "worker/profile/fd/relation.h"
#include "worker/profile/fd/weigher.h"
#include "worker/profile/first_row.h"
#include "worker/profile/work_meter.h"

namespace tabgen {
namespace {

constexpr int64_t kThoroughBudget = 4'000'000'000;
constexpr int64_t kQuickBudget = 400'000'000;
// Any two unique columns determine each other, so a wide table can have millions of dependencies.
constexpr size_t kMaxListed = 250'000;

struct Dependencies {
  // The enforced ones first, then by falling evidence.
  std::vector<WeighedDependency> list;
  bool complete = false;
};

absl::StatusOr<Dependencies> FindDependencies(const Table& table, int64_t budget,
                                              WorkMeter& meter) {
  const Relation relation = MakeRelation(table, meter);
  Weigher weigher(&relation, &meter);
  Dependencies found;
  const auto keep = [&](std::span<const int> lhs, int rhs, const Partition& partition) {
    found.list.push_back(weigher.Weigh(lhs, rhs, partition));
  };
  ASSIGN_OR_RETURN(found.complete, DiscoverDependencies(relation, budget, meter, keep));

  std::ranges::sort(found.list, {}, [](const WeighedDependency& d) {
    return std::tuple<double, size_t, int, const std::vector<int>&>(-d.evidence, d.lhs.size(),
                                                                    d.rhs, d.lhs);
  });
  ReleaseImplied(found.list, meter);
  RETURN_IF_ERROR(meter.status());
  std::ranges::stable_partition(found.list, &WeighedDependency::enforced);
  return found;
}

v1::Dependency ToProto(const WeighedDependency& dependency, const Table& table) {
  v1::Dependency proto;
  for (const int column : dependency.lhs) proto.add_lhs(table.columns[column].name);
  proto.set_rhs(table.columns[dependency.rhs].name);
  proto.set_evidence(dependency.evidence);
  proto.set_coverage(dependency.coverage);
  proto.set_enforced(dependency.enforced);
  return proto;
}

}  // namespace

absl::Status FindRules(const Table& table, const v1::TableSpec& spec, ProfileEffort effort,
                       WorkMeter& meter, v1::Profile& profile) {
  if (!v1::ColumnOrder_IsValid(spec.order())) {
    return absl::InvalidArgumentError("the spec has an unknown column order; use fd or file");
  }
  const int64_t budget = effort == ProfileEffort::kThorough ? kThoroughBudget : kQuickBudget;
  ASSIGN_OR_RETURN(const Dependencies found, FindDependencies(table, budget, meter));
  profile.set_complete(found.complete);
  profile.set_dependency_count(std::ssize(found.list));
  for (size_t i = 0; i < std::min(found.list.size(), kMaxListed); ++i) {
    *profile.add_dependencies() = ToProto(found.list[i], table);
  }

  if (spec.order() == v1::COLUMN_ORDER_FILE) {
    for (const TextColumn& column : table.columns) profile.add_order(column.name);
  } else {
    for (const int i : OrderColumns(profile.layout(), found.list)) {
      profile.add_order(table.columns[i].name);
    }
  }
  return AddFacts(table, spec, meter, profile);
}

absl::StatusOr<v1::Profile> ProfileTable(const Table& table, const v1::TableSpec& spec,
                                         ProfileEffort effort,
                                         const std::function<absl::Status()>& tick) {
  WorkMeter meter(tick);
  v1::Profile profile;
  profile.set_row_count(table.row_count());
  ASSIGN_OR_RETURN(*profile.mutable_layout(), InferLayout(table, spec, meter));
  RETURN_IF_ERROR(CheckFirstRowIsData(table, profile.layout()));
  RETURN_IF_ERROR(FindRules(table, spec, effort, meter, profile));
  return profile;
}

}  // namespace tabgen
