#include "worker/profile/nested_layout.h"

#include <algorithm>

#include "core/status_macros.h"
#include "worker/profile/column_types.h"
#include "worker/profile/declared/declare.h"
#include "worker/profile/facts/find_facts.h"
#include "worker/profile/nested_spec.h"

namespace tabgen {
namespace {

absl::StatusOr<v1::TableLayout> InferNested(const Table& table, const v1::TableSpec& spec,
                                            WorkMeter& meter) {
  ASSIGN_OR_RETURN(v1::TableLayout layout, InferLayout(table, SpecOf(table, spec), meter));
  for (int i = 0; i < layout.columns_size(); ++i) {
    if (!table.columns[i].items) continue;
    ASSIGN_OR_RETURN(*layout.mutable_columns(i)->mutable_items(),
                     InferNested(*table.columns[i].items, spec, meter));
  }
  return layout;
}

absl::StatusOr<v1::Profile> FindNestedRules(const Table& table, const v1::TableLayout& layout,
                                            const v1::TableSpec& spec, ProfileEffort effort,
                                            WorkMeter& meter) {
  const v1::TableSpec own = SpecOf(table, spec);
  v1::Profile profile;
  profile.set_row_count(table.row_count());
  *profile.mutable_layout() = layout;
  RETURN_IF_ERROR(DeclareRules(table, own, profile));
  RETURN_IF_ERROR(AddDependencies(table, own.order(), effort, meter, profile));
  RETURN_IF_ERROR(AddFacts(table, own, meter, profile));
  for (int i = 0; i < layout.columns_size(); ++i) {
    const TextColumn& cells = table.columns[i];
    if (!cells.items || cells.items->row_count() == 0) continue;
    ASSIGN_OR_RETURN((*profile.mutable_items())[cells.name],
                     FindNestedRules(*cells.items, layout.columns(i).items(), spec, effort, meter));
  }
  return profile;
}

}  // namespace

absl::StatusOr<v1::Profile> ProfileAsItIs(Table& table, const v1::TableSpec& spec,
                                          ProfileEffort effort,
                                          const std::function<absl::Status()>& tick) {
  RETURN_IF_ERROR(CheckSpecAndDrop(spec, table));
  WorkMeter meter(tick);
  ASSIGN_OR_RETURN(const v1::TableLayout layout, InferNested(table, spec, meter));
  return FindNestedRules(table, layout, spec, effort, meter);
}

absl::StatusOr<v1::TableLayout> InferLayoutLike(const Table& table, const v1::TableLayout& known,
                                                const std::function<absl::Status()>& tick) {
  v1::TableSpec spec;
  for (const TextColumn& cells : table.columns) {
    const bool is_known = std::ranges::count(known.columns(), cells.name, &v1::Column::name) > 0;
    if (!is_known || cells.declared_type != v1::COLUMN_TYPE_UNSPECIFIED || cells.items) continue;
    v1::ColumnSpec& column = *spec.add_columns();
    column.set_name(cells.name);
    column.set_type(v1::COLUMN_TYPE_CATEGORY);
  }
  WorkMeter meter(tick);
  return InferNested(table, spec, meter);
}

}  // namespace tabgen
