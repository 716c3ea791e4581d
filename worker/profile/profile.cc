#include "worker/profile/profile.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <numeric>
#include <ranges>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "core/status_macros.h"
#include "worker/profile/column_order.h"
#include "worker/profile/fd/cover.h"
#include "worker/profile/fd/dependency.h"
#include "worker/profile/fd/discovery.h"
#include "worker/profile/fd/relation.h"
#include "worker/profile/fd/weigher.h"
#include "worker/profile/work_meter.h"

namespace tabgen {
namespace {

constexpr int64_t kThoroughBudget = 4'000'000'000;
constexpr int64_t kQuickBudget = 400'000'000;
// Any two unique columns determine each other, so a wide table can have millions of dependencies.
constexpr int64_t kMaxListed = 250'000;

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

// With more evidence than any rows could give.
WeighedDependency OfDeclared(const v1::Dependency& declared, const Table& table) {
  const auto index_of = [&](const std::string& name) {
    return static_cast<int>(std::ranges::find(table.columns, name, &TextColumn::name) -
                            table.columns.begin());
  };
  WeighedDependency dependency = {.rhs = index_of(declared.rhs()),
                                  .evidence = std::numeric_limits<double>::max()};
  for (const std::string& name : declared.lhs()) dependency.lhs.push_back(index_of(name));
  return dependency;
}

// After the declared ones, which take on the figures of those among them that were found.
void ListDependencies(const Dependencies& found, const Table& table, v1::Profile& profile) {
  profile.set_complete(found.complete);
  profile.set_dependency_count(std::ssize(found.list));
  auto& listed = *profile.mutable_dependencies();
  const int declared_count = listed.size();
  for (const WeighedDependency& weighed : found.list | std::views::take(kMaxListed)) {
    v1::Dependency dependency = ToProto(weighed, table);
    const auto declared = listed | std::views::take(declared_count);
    const auto same = std::ranges::find_if(declared, [&](const v1::Dependency& other) {
      return other.rhs() == dependency.rhs() && std::ranges::equal(other.lhs(), dependency.lhs());
    });
    if (same == declared.end()) {
      listed.Add(std::move(dependency));
    } else {
      same->set_evidence(weighed.evidence);
      same->set_coverage(weighed.coverage);
    }
  }
}

std::vector<int> ChooseOrder(v1::ColumnOrder kind, std::vector<WeighedDependency> dependencies,
                             const Table& table, const v1::Profile& profile) {
  const int columns = profile.layout().columns_size();
  if (kind == v1::COLUMN_ORDER_PAFT) return OrderColumnsAsPaft(columns, dependencies);
  if (kind == v1::COLUMN_ORDER_FILE || kind == v1::COLUMN_ORDER_SHUFFLED) {
    std::vector<int> order(columns);
    std::iota(order.begin(), order.end(), 0);
    return order;
  }
  for (const v1::Dependency& dependency : profile.dependencies()) {
    if (dependency.declared()) dependencies.push_back(OfDeclared(dependency, table));
  }
  return OrderColumns(profile.layout(), dependencies);
}

}  // namespace

absl::Status AddDependencies(const Table& table, v1::ColumnOrder order, ProfileEffort effort,
                             WorkMeter& meter, v1::Profile& profile) {
  if (!v1::ColumnOrder_IsValid(order)) {
    return absl::InvalidArgumentError(
        "the spec has an unknown column order; use fd, file, shuffled or paft");
  }
  const bool is_thorough = effort == ProfileEffort::kThorough || order == v1::COLUMN_ORDER_PAFT;
  ASSIGN_OR_RETURN(Dependencies found,
                   FindDependencies(table, is_thorough ? kThoroughBudget : kQuickBudget, meter));
  ListDependencies(found, table, profile);
  for (const int column : ChooseOrder(order, std::move(found.list), table, profile)) {
    profile.add_order(table.columns[column].name);
  }
  return absl::OkStatus();
}

}  // namespace tabgen
