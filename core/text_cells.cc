#include "core/text_cells.h"

#include <memory>
#include <utility>

#include "core/column_builder.h"
#include "core/reserved_cells.h"

namespace tabgen {
namespace {

int64_t CountItems(const TextColumn& column, int64_t begin, int64_t end) {
  int64_t count = 0;
  for (int64_t row = begin; row < end; ++row) count += ItemCount(column.values[column.codes[row]]);
  return count;
}

Table EncodeColumns(const v1::TableLayout& layout, const std::vector<TextCells>& columns) {
  Table table = {.dialect = layout.dialect(), .storage = layout.storage()};
  for (int i = 0; i < layout.columns_size(); ++i) {
    const v1::Column& described = layout.columns(i);
    ColumnBuilder builder;
    builder.Reserve(columns[i].size());
    for (int64_t row = 0; row < columns[i].size(); ++row) builder.Add(columns[i][row]);
    TextColumn& column = table.columns.emplace_back(builder.Finish());
    column.name = described.name();
    column.storage = described.storage();
    if (described.type() == v1::COLUMN_TYPE_ARRAY || described.type() == v1::COLUMN_TYPE_OBJECT) {
      column.declared_type = described.type();
    }
    if (HasItems(described)) {
      column.items = std::make_shared<Table>(EncodeColumns(described.items(), columns[i].items));
    }
  }
  return table;
}

}  // namespace

bool HasItems(const v1::Column& column) {
  return column.type() == v1::COLUMN_TYPE_ARRAY && !column.items().columns().empty();
}

std::vector<TextCells> ToTextCells(const Table& table, int64_t begin, int64_t end) {
  std::vector<TextCells> columns;
  for (const TextColumn& column : table.columns) {
    TextCells& cells = columns.emplace_back();
    for (int64_t row = begin; row < end; ++row) cells.Add(column.values[column.codes[row]]);
    if (column.items == nullptr) continue;
    const int64_t first = CountItems(column, 0, begin);
    cells.items = ToTextCells(*column.items, first, first + CountItems(column, begin, end));
  }
  return columns;
}

Table ToTable(const v1::TableLayout& layout, const std::vector<TextCells>& columns) {
  Table table = EncodeColumns(layout, columns);
  SetOwners(table);
  return table;
}

void SetOwners(Table& table) {
  for (const TextColumn& column : table.columns) {
    if (column.items == nullptr) continue;
    std::vector<int32_t> owners;
    owners.reserve(column.items->row_count());
    for (int32_t row = 0; row < table.row_count(); ++row) {
      owners.insert(owners.end(), ItemCount(column.values[column.codes[row]]),
                    table.owners.empty() ? row : table.owners[row]);
    }
    column.items->owners = std::move(owners);
    SetOwners(*column.items);
  }
}

}  // namespace tabgen
