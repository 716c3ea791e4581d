#include "worker/profile/prepare.h"

#include <algorithm>
#include <optional>
#include <ranges>
#include <set>
#include <utility>

#include "core/status_macros.h"
#include "worker/profile/column_types.h"
#include "worker/profile/composition/compose.h"
#include "worker/profile/declared/declare.h"
#include "worker/profile/declared/enforceable.h"
#include "worker/profile/facts/find_facts.h"
#include "worker/profile/facts/selection.h"
#include "worker/profile/first_row.h"
#include "worker/profile/lists.h"
#include "worker/profile/nested_spec.h"
#include "worker/profile/privacy/recognize.h"
#include "worker/profile/privacy/vocabulary.h"

namespace tabgen {
namespace {

// Tags with no more different lists, which hardly ever bring a new one, are as good as labels.
constexpr int64_t kMostWholeLists = 64;
constexpr double kMostRowsOfRareLists = 0.05;

bool IsList(v1::ColumnType type) {
  return type == v1::COLUMN_TYPE_ARRAY || type == v1::COLUMN_TYPE_TAGS ||
         type == v1::COLUMN_TYPE_TEXT;
}

v1::TableLayout LabelLayout(const TextColumn& labels) {
  v1::TableLayout layout;
  v1::Column& column = *layout.add_columns();
  column.set_name(labels.name);
  column.set_type(v1::COLUMN_TYPE_CATEGORY);
  column.set_distinct_count(std::ssize(labels.values));
  return layout;
}

// Tags are labels whatever they spell, unless they name people or things.
v1::TableLayout TagLayout(const Table& tags, WorkMeter& meter) {
  const auto inferred = InferLayout(tags, {}, meter);
  const bool is_invented = inferred.ok() && IsInvented(inferred->columns(0).type());
  return is_invented ? *inferred : LabelLayout(tags.columns[0]);
}

// Whether the column has tags whose lists are best drawn whole, which lets rules be about them.
bool HasWholeLists(const TextColumn& cells, const v1::Column& column, const Rarity& rarity,
                   WorkMeter& meter) {
  if (column.type() != v1::COLUMN_TYPE_TAGS || column.distinct_count() > kMostWholeLists) {
    return false;
  }
  const std::vector<int32_t> holders = rarity.CountHolders(cells);
  const int64_t rare_rows = std::ranges::count_if(
      cells.codes, [&](int32_t code) { return holders[code] < rarity.threshold; });
  const int64_t rows = std::ssize(cells.codes) - column.missing_count();
  if (static_cast<double>(rare_rows) > kMostRowsOfRareLists * static_cast<double>(rows))
    return false;

  Table alone = {.columns = {cells}};
  const Table tags = TakeItems(alone, 0, column).table;
  const auto is_personal = [](const std::string& tag) { return RecognizeCell(tag).has_value(); };
  return tags.row_count() > 0 && std::ranges::none_of(tags.columns[0].values, is_personal) &&
         !IsInvented(TagLayout(tags, meter).columns(0).type());
}

// Puts the dependencies of `exact` in the place of the profile's, enforced where those are.
void ListInstead(v1::Profile exact, v1::Profile& profile) {
  std::set<std::string> enforced;
  for (const v1::Dependency& dependency : profile.dependencies()) {
    if (dependency.enforced()) enforced.insert(DependencyName(dependency));
  }
  auto& listed = *exact.mutable_dependencies();
  for (v1::Dependency& dependency : listed) {
    dependency.set_enforced(dependency.declared() || enforced.contains(DependencyName(dependency)));
  }
  std::stable_partition(listed.pointer_begin(), listed.pointer_end(),
                        [](const v1::Dependency* dependency) { return dependency->enforced(); });
  profile.mutable_dependencies()->Swap(&listed);
  profile.set_dependency_count(exact.dependency_count());
  profile.set_complete(exact.complete());
}

class Preparer {
 public:
  Preparer(const v1::TableSpec& spec, const std::function<absl::Status()>& tick)
      : spec_(spec), meter_(tick) {}

  // For the outermost table, and for an array's items.
  absl::StatusOr<PreparedTable> PrepareRecords(Table table, ProfileEffort effort) {
    const v1::TableSpec spec = SpecOf(table, spec_);
    PreparedTable prepared = {.table = std::move(table)};
    prepared.profile.set_row_count(prepared.table.row_count());
    v1::TableLayout& layout = *prepared.profile.mutable_layout();
    ASSIGN_OR_RETURN(layout, InferLayout(prepared.table, spec, meter_));
    if (prepared.table.owners.empty()) RETURN_IF_ERROR(CheckFirstRowIsData(prepared.table, layout));
    RETURN_IF_ERROR(DeclareRules(prepared.table, spec, prepared.profile));
    std::optional<Table> given;
    if (effort == ProfileEffort::kThorough || spec.order() == v1::COLUMN_ORDER_PAFT) {
      given = prepared.table;
    }

    std::vector<Composition> compositions = FindCompositions(prepared.table, layout, meter_);
    const std::vector<int> lists = ProtectCells(spec, prepared);
    RETURN_IF_ERROR(meter_.status());
    Compose(std::move(compositions), spec, name_words_, prepared);
    for (const int column : lists) RETURN_IF_ERROR(AddList(column, prepared));
    RETURN_IF_ERROR(CheckEnforceable(prepared));
    const auto has_stand_ins = [&](int column) { return prepared.HasStandIns(column); };
    if (given && std::ranges::any_of(std::views::iota(0, layout.columns_size()), has_stand_ins)) {
      RETURN_IF_ERROR(FindRulesAsGiven(*given, spec, effort, prepared));
    } else {
      RETURN_IF_ERROR(
          AddDependencies(prepared.table, spec.order(), effort, meter_, prepared.profile));
      RETURN_IF_ERROR(AddFacts(prepared.table, spec, meter_, prepared.profile));
    }
    return prepared;
  }

 private:
  // Returns the columns whose items are still to be taken out and protected.
  std::vector<int> ProtectCells(const v1::TableSpec& spec, PreparedTable& prepared) {
    v1::TableLayout& layout = *prepared.profile.mutable_layout();
    const Rarity rarity = {std::max(PrivacyThreshold(spec), PrivacyThreshold({})),
                           prepared.table.owners};
    std::vector<int> lists;
    std::vector<v1::Column*> whole;
    for (int i = 0; v1::Column& column : *layout.mutable_columns()) {
      if (HasWholeLists(prepared.table.columns[i], column, rarity, meter_)) {
        whole.push_back(&column);
      } else if (IsList(column.type())) {
        lists.push_back(i);
      }
      ++i;
    }
    // Whole lists are protected as labels are.
    for (v1::Column* column : whole) column->set_type(v1::COLUMN_TYPE_CATEGORY);
    prepared.protection = Protect(prepared.table, layout, spec, meter_);
    for (v1::Column* column : whole) column->set_type(v1::COLUMN_TYPE_TAGS);
    name_words_.insert(prepared.protection.name_words.begin(),
                       prepared.protection.name_words.end());
    return lists;
  }

  absl::Status AddList(int index, PreparedTable& owners) {
    v1::Column& column = *owners.profile.mutable_layout()->mutable_columns(index);
    auto [table, edges] = TakeItems(owners.table, index, column);
    if (edges.back() == 0) return absl::OkStatus();
    table.dialect = owners.table.dialect;
    const bool is_array = column.type() == v1::COLUMN_TYPE_ARRAY;
    ASSIGN_OR_RETURN(PreparedTable items,
                     is_array ? PrepareRecords(std::move(table), ProfileEffort::kQuick)
                              : PrepareLabels(std::move(table), column.type()));
    if (is_array) {
      *column.mutable_items() = items.profile.layout();
    } else {
      column.set_protected_share(items.profile.layout().columns(0).protected_share());
    }
    (*owners.profile.mutable_items())[column.name()] = items.profile;
    owners.lists.push_back({index, std::move(edges), std::move(items)});
    return absl::OkStatus();
  }

  // For tags and words, as `type` says.
  absl::StatusOr<PreparedTable> PrepareLabels(Table table, v1::ColumnType type) {
    PreparedTable prepared = {.table = std::move(table)};
    prepared.profile.set_row_count(prepared.table.row_count());
    prepared.profile.add_order(prepared.table.columns[0].name);
    prepared.profile.set_complete(true);
    v1::TableLayout& layout = *prepared.profile.mutable_layout();
    const v1::TableSpec spec = SpecOf(prepared.table, spec_);
    if (type == v1::COLUMN_TYPE_TEXT) {
      layout = LabelLayout(prepared.table.columns[0]);
      prepared.protection = ProtectWords(prepared.table, layout, spec, name_words_, meter_);
    } else {
      layout = TagLayout(prepared.table, meter_);
      prepared.protection = Protect(prepared.table, layout, spec, meter_);
    }
    RETURN_IF_ERROR(meter_.status());
    return prepared;
  }

  // The dependencies among stand-ins are those to enforce, but a reader and PAFT's order want those
  // of the table as it was `given`.
  absl::Status FindRulesAsGiven(const Table& given, const v1::TableSpec& spec, ProfileEffort effort,
                                PreparedTable& prepared) {
    v1::Profile& profile = prepared.profile;
    v1::Profile exact = profile;
    RETURN_IF_ERROR(AddDependencies(given, spec.order(), ProfileEffort::kThorough, meter_, exact));
    const bool is_paft = spec.order() == v1::COLUMN_ORDER_PAFT;
    RETURN_IF_ERROR(AddDependencies(prepared.table, is_paft ? v1::COLUMN_ORDER_FILE : spec.order(),
                                    ProfileEffort::kQuick, meter_, profile));
    if (is_paft) *profile.mutable_order() = exact.order();
    RETURN_IF_ERROR(AddFacts(prepared.table, spec, meter_, profile));
    if (effort == ProfileEffort::kThorough) ListInstead(std::move(exact), profile);
    return absl::OkStatus();
  }

  const v1::TableSpec& spec_;
  WorkMeter meter_;
  absl::flat_hash_set<std::string> name_words_;
};

}  // namespace

std::vector<ColumnView> PreparedTable::Views() const {
  std::vector<ColumnView> views;
  views.reserve(table.columns.size());
  for (int i = 0; i < std::ssize(table.columns); ++i) {
    views.emplace_back(table.columns[i], profile.layout().columns(i));
  }
  return views;
}

bool PreparedTable::HasStandIns(int column) const {
  const bool is_array = profile.layout().columns(column).type() == v1::COLUMN_TYPE_ARRAY;
  return protection.columns[column].invention ||
         (!is_array && std::ranges::count(lists, column, &PreparedList::column) > 0);
}

absl::StatusOr<PreparedTable> PrepareTable(Table table, const v1::TableSpec& spec,
                                           ProfileEffort effort,
                                           const std::function<absl::Status()>& tick) {
  RETURN_IF_ERROR(CheckSpecAndDrop(spec, table));
  return Preparer(spec, tick).PrepareRecords(std::move(table), effort);
}

}  // namespace tabgen
