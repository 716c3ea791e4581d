#include "worker/report/conform.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"

#include "core/quoted.h"
#include "core/status_macros.h"
#include "worker/report/respell.h"

namespace tabgen::report {
namespace {

const TextColumn* Find(const Table& table, std::string_view name) {
  const auto found = std::ranges::find(table.columns, name, &TextColumn::name);
  return found == table.columns.end() ? nullptr : &*found;
}

// An object has a column of its own only in a file where it is sometimes missing.
absl::Status CheckNoExtraColumn(const Table& other, const Table& real, const v1::TableSpec& spec) {
  for (const TextColumn& cells : other.columns) {
    const bool is_dropped = std::ranges::any_of(spec.columns(), [&](const v1::ColumnSpec& column) {
      return column.drop() && column.name() == cells.name;
    });
    if (Find(real, cells.name) || is_dropped || cells.declared_type == v1::COLUMN_TYPE_OBJECT) {
      continue;
    }
    return absl::InvalidArgumentError(
        absl::StrCat("has a column ", Quoted(cells.name),
                     " that the real rows do not have; remove it, or name it as they do"));
  }
  return absl::OkStatus();
}

// Its errors lack a subject.
absl::StatusOr<Table> ConformLevel(const Table& other, const Table& real,
                                   const v1::TableLayout& layout, const v1::TableSpec& spec) {
  Table table = {.dialect = real.dialect, .storage = real.storage, .owners = other.owners};
  for (int i = 0; i < layout.columns_size(); ++i) {
    const TextColumn& real_cells = real.columns[i];
    const v1::Column& column = layout.columns(i);
    const TextColumn* cells = Find(other, real_cells.name);
    if (cells == nullptr) {
      return absl::InvalidArgumentError(absl::StrCat("lacks the real rows' column ",
                                                     Quoted(real_cells.name),
                                                     "; add it, or drop it in the spec"));
    }
    ASSIGN_OR_RETURN(TextColumn conformed, Respell(*cells, other.dialect, real_cells, column));
    if (cells->items && cells->items->row_count() > 0 && real_cells.items) {
      ASSIGN_OR_RETURN(Table items,
                       ConformLevel(*cells->items, *real_cells.items, column.items(), spec));
      conformed.items = std::make_shared<Table>(std::move(items));
    }
    table.columns.push_back(std::move(conformed));
  }
  RETURN_IF_ERROR(CheckNoExtraColumn(other, real, spec));
  return table;
}

}  // namespace

absl::StatusOr<Table> Conform(const Table& other, std::string_view name, const Table& real,
                              const v1::TableLayout& layout, const v1::TableSpec& spec) {
  absl::StatusOr<Table> table = ConformLevel(other, real, layout, spec);
  if (table.ok()) return table;
  return absl::InvalidArgumentError(absl::StrCat(Quoted(name), " ", table.status().message()));
}

}  // namespace tabgen::report
