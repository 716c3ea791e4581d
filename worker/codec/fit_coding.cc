#include "worker/codec/fit_coding.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"

#include "worker/codec/calendar_columns.h"
#include "worker/codec/exceptions.h"
#include "worker/codec/fit_column.h"
#include "worker/codec/list_coding.h"
#include "worker/profile/facts/selection.h"
#include "worker/profile/formula.h"
#include "worker/profile/geometry/region.h"
#include "worker/profile/lists.h"

namespace tabgen {
namespace {

// Rarer words than these share a symbol, since each symbol costs every position of a text.
constexpr int32_t kMostWordSymbols = 4096;

using Pieces = std::vector<std::vector<int32_t>>;

// Sets the order, and lists the enforced dependencies and facts. Returns which columns are looked
// up.
std::vector<bool> ListFacts(const v1::Profile& profile, v1::RowCoding& coding) {
  absl::flat_hash_map<std::string_view, int32_t> index_of;
  for (const v1::Column& column : profile.layout().columns()) {
    index_of.emplace(column.name(), index_of.size());
  }
  std::vector<int32_t> field_of(index_of.size());
  for (const std::string& name : profile.order()) {
    field_of[index_of.at(name)] = coding.order_size();
    coding.add_order(index_of.at(name));
  }
  const auto field = [&](int32_t column) { return field_of[column]; };

  std::vector<bool> looked_up(index_of.size());
  for (const v1::Dependency& dependency : profile.dependencies()) {
    if (!dependency.enforced()) continue;
    v1::StoredFact& stored = *coding.add_facts();
    stored.mutable_fact()->set_name(DependencyName(dependency));
    for (const std::string& name : dependency.lhs()) stored.add_columns(index_of.at(name));
    const int32_t rhs = index_of.at(dependency.rhs());
    stored.add_columns(rhs);
    std::ranges::sort(*stored.mutable_columns(), {}, field);
    if (*stored.columns().rbegin() == rhs) looked_up[rhs] = true;
  }
  for (const v1::Fact& fact : profile.facts()) {
    // A composed column needs no limit, since its templates keep it to its parts.
    if (!fact.enforced() || fact.kind_case() == v1::Fact::KIND_NOT_SET) continue;
    v1::StoredFact& stored = *coding.add_facts();
    *stored.mutable_fact() = fact;
    for (const std::string& name : fact.columns()) stored.add_columns(index_of.at(name));
    // A region is cut into strips along the coordinate that is drawn first.
    if (fact.has_support()) std::ranges::sort(*stored.mutable_columns(), {}, field);
  }
  return looked_up;
}

bool IsDependency(const v1::StoredFact& stored) {
  return stored.fact().kind_case() == v1::Fact::KIND_NOT_SET;
}

std::vector<ColumnNeeds> NeedsOf(const v1::RowCoding& coding, std::span<const ColumnView> columns) {
  std::vector<ColumnNeeds> needs(columns.size());
  for (const v1::StoredFact& stored : coding.facts()) {
    for (const int32_t column : stored.columns()) needs[column].keep_all |= IsDependency(stored);
    for (const auto& rule : stored.fact().implication().rules()) {
      needs[stored.columns(0)].kept_texts.insert(rule.condition());
      needs[stored.columns(1)].kept_texts.insert(rule.consequence());
    }
    if (stored.fact().has_bands()) needs[stored.columns(1)].keep_all = true;
    if (!stored.fact().polygon().category().empty()) needs[stored.columns(0)].keep_all = true;
    if (!stored.fact().has_formula()) continue;
    const int terms = stored.columns_size() - 1;
    const int32_t result = stored.columns(terms);
    for (int64_t row = 0; row < columns[result].rows(); ++row) {
      const auto operand = [&](int i) {
        const ColumnView& term = columns[stored.columns(i)];
        return Operand{term.column(), term.number(row)};
      };
      needs[result].computed.push_back(
          Evaluate(stored.fact().formula(), terms, operand, columns[result].column()));
    }
  }
  return needs;
}

// Only from `kept_rows`, so that no combination leads to a value that a declared rule forbids.
void SetCombinations(const FittedCoding& fitted, const std::vector<bool>& kept_rows,
                     v1::StoredFact& stored) {
  const Pieces& pieces = fitted.pieces;
  absl::flat_hash_set<std::vector<int32_t>> seen;
  std::vector<int32_t> combination;
  for (size_t row = 0; row < pieces.front().size(); ++row) {
    const auto is_withheld = [&](int32_t column) {
      return fitted.coding.columns(column).pieces(pieces[column][row]).withheld();
    };
    if (!kept_rows[row] || std::ranges::any_of(stored.columns(), is_withheld)) continue;
    combination.clear();
    for (const int32_t column : stored.columns()) combination.push_back(pieces[column][row]);
    if (seen.insert(combination).second) {
      stored.mutable_combinations()->Add(combination.begin(), combination.end());
    }
  }
}

void SetRegions(std::span<const ColumnView> columns, const Pieces& pieces, v1::StoredFact& stored) {
  const int count = stored.columns_size();
  std::span<const int32_t> categories;
  if (count == 3) categories = pieces[stored.columns(0)];
  for (v1::Region& region : FitRegions(columns[stored.columns(count - 2)],
                                       columns[stored.columns(count - 1)], categories)) {
    *stored.add_regions() = std::move(region);
  }
}

FittedCoding FitTable(const PreparedTable& prepared, bool is_words);

void AddLists(const PreparedTable& prepared, FittedCoding& fitted) {
  for (const int32_t column : fitted.coding.order()) {
    const auto list = std::ranges::find(prepared.lists, column, &PreparedList::column);
    if (list == prepared.lists.end()) continue;
    const v1::ColumnType type = fitted.coding.layout().columns(column).type();
    FittedCoding items = FitTable(list->items, type == v1::COLUMN_TYPE_TEXT);
    v1::ListCoding& coding = *fitted.coding.mutable_columns(column)->mutable_list();
    *coding.mutable_items() = std::move(items.coding);
    FitList(*list, type, items.pieces[0], coding);
    fitted.lists.push_back({std::move(items.pieces), std::move(items.lists), list->edges});
  }
}

FittedCoding FitTable(const PreparedTable& prepared, bool is_words) {
  const Table& table = prepared.table;
  FittedCoding fitted;
  v1::RowCoding& coding = fitted.coding;
  *coding.mutable_layout() = prepared.profile.layout();
  const std::vector<bool> looked_up = ListFacts(prepared.profile, coding);
  const std::vector<ColumnView> columns = prepared.Views();

  std::vector<ColumnNeeds> needs = NeedsOf(coding, columns);
  if (is_words) {
    needs[0].most_label_symbols = kMostWordSymbols;
    needs[0].distinct_label = kEndOfText;
  }
  for (size_t i = 0; i < columns.size(); ++i) {
    const ColumnProtection& protection = prepared.protection.columns[i];
    needs[i].rarity = {protection.threshold, table.owners};
    v1::ColumnCoding& column = *coding.add_columns();
    fitted.pieces.push_back(FitColumn(columns[i], needs[i], column));
    column.set_predicted(!looked_up[i] && column.symbol_ends_size() > 1);
    if (protection.invention) *column.mutable_invention() = *protection.invention;
  }
  if (std::ranges::none_of(coding.columns(), &v1::ColumnCoding::predicted)) {
    coding.mutable_columns(0)->set_predicted(true);
  }
  for (v1::StoredFact& stored : *coding.mutable_facts()) {
    if (IsDependency(stored)) SetCombinations(fitted, prepared.kept_rows, stored);
    if (stored.fact().has_support()) SetRegions(columns, fitted.pieces, stored);
  }
  AddExceptionColumns(columns, fitted);
  AddCalendarColumns(columns, fitted);
  AddLists(prepared, fitted);
  return fitted;
}

}  // namespace

FittedCoding FitCoding(const PreparedTable& prepared) {
  return FitTable(prepared, /*is_words=*/false);
}

}  // namespace tabgen
