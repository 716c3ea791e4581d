#include "worker/profile/nested_spec.h"

#include <algorithm>
#include <set>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

#include "core/quoted.h"
#include "core/status_macros.h"

namespace tabgen {
namespace {

using Names = std::set<std::string>;

void CollectNames(const Table& table, Names& names) {
  for (const TextColumn& column : table.columns) {
    names.insert(column.name);
    if (column.items) CollectNames(*column.items, names);
  }
}

absl::Status Drop(Names dropped, Table& table) {
  // An object's column comes before those inside it.
  for (TextColumn& column : table.columns) {
    if (dropped.contains(column.storage.parent())) dropped.insert(column.name);
    if (!column.items || dropped.contains(column.name)) continue;
    column.items = std::make_shared<Table>(*column.items);
    RETURN_IF_ERROR(Drop(dropped, *column.items));
  }
  const std::string first = table.columns.front().name;
  std::erase_if(table.columns,
                [&](const TextColumn& column) { return dropped.contains(column.name); });
  if (!table.columns.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("the spec drops ", Quoted(first),
                                                 " and every column beside it; keep at least one"));
}

bool NamesOwnColumn(const std::string& fact, const Table& table) {
  return std::ranges::any_of(table.columns, [&](const TextColumn& column) {
    return absl::StrContains(fact, column.name);
  });
}

// An item's columns have their array's name in theirs, so the innermost table decides.
bool IsAboutItems(const std::string& fact, const Table& table) {
  return std::ranges::any_of(table.columns, [&](const TextColumn& column) {
    return column.items && NamesOwnColumn(fact, *column.items);
  });
}

}  // namespace

absl::Status CheckSpecAndDrop(const v1::TableSpec& spec, Table& table) {
  if (spec.privacy_threshold() < 0) {
    return absl::InvalidArgumentError("privacy_threshold is negative; give 1 or more");
  }
  Names known;
  CollectNames(table, known);
  Names dropped;
  for (const v1::ColumnSpec& column : spec.columns()) {
    if (!known.contains(column.name())) {
      return absl::InvalidArgumentError(
          absl::StrCat("the spec names the column ", Quoted(column.name()),
                       ", which the table does not have; spell it as `profile` shows it"));
    }
    if (column.drop()) dropped.insert(column.name());
  }
  return dropped.empty() ? absl::OkStatus() : Drop(dropped, table);
}

v1::TableSpec SpecOf(const Table& table, const v1::TableSpec& spec) {
  const bool is_outermost = table.owners.empty();
  v1::TableSpec own = spec;
  own.clear_columns();
  for (const v1::ColumnSpec& column : spec.columns()) {
    if (std::ranges::count(table.columns, column.name(), &TextColumn::name) > 0) {
      *own.add_columns() = column;
    }
  }
  own.clear_disabled_facts();
  for (const std::string& fact : spec.disabled_facts()) {
    if (!IsAboutItems(fact, table) && (is_outermost || NamesOwnColumn(fact, table))) {
      own.add_disabled_facts(fact);
    }
  }
  if (!is_outermost) {
    own.clear_dependencies();
    own.clear_constraints();
  }
  return own;
}

}  // namespace tabgen
