#include "worker/profile/text_columns.h"

#include <memory>
#include <numeric>
#include <utility>

#include "core/column_builder.h"
#include "core/reserved_cells.h"

namespace tabgen {
namespace {

// `owners` has each row's place in the new outermost table.
Table TakeOwnedRows(const Table& table, std::span<const int64_t> rows,
                    std::span<const int32_t> owners);

std::shared_ptr<Table> TakeItemsOfRows(const TextColumn& arrays, std::span<const int64_t> rows,
                                       std::span<const int32_t> owners) {
  const std::vector<int64_t> edges = ItemEdges(arrays);
  std::vector<int64_t> items;
  std::vector<int32_t> item_owners;
  for (size_t i = 0; i < rows.size(); ++i) {
    for (int64_t item = edges[rows[i]]; item < edges[rows[i] + 1]; ++item) items.push_back(item);
    item_owners.resize(items.size(), owners[i]);
  }
  auto table = std::make_shared<Table>(TakeOwnedRows(*arrays.items, items, item_owners));
  table->owners = std::move(item_owners);
  return table;
}

Table TakeOwnedRows(const Table& table, std::span<const int64_t> rows,
                    std::span<const int32_t> owners) {
  Table taken = {.dialect = table.dialect, .storage = table.storage};
  for (const TextColumn& all : table.columns) {
    TextColumn column = {
        .name = all.name, .declared_type = all.declared_type, .storage = all.storage};
    std::vector<int32_t> new_codes(all.values.size(), -1);
    for (const int64_t row : rows) {
      int32_t& code = new_codes[all.codes[row]];
      if (code < 0) {
        code = static_cast<int32_t>(column.values.size());
        column.values.push_back(all.values[all.codes[row]]);
      }
      column.codes.push_back(code);
    }
    if (all.items) column.items = TakeItemsOfRows(all, rows, owners);
    taken.columns.push_back(std::move(column));
  }
  return taken;
}

}  // namespace

std::vector<int64_t> CountValues(const TextColumn& cells) {
  std::vector<int64_t> counts(cells.values.size());
  for (const int32_t code : cells.codes) ++counts[code];
  return counts;
}

void RewriteValues(TextColumn& cells, absl::FunctionRef<std::string(int32_t code)> rewrite) {
  ColumnBuilder builder;
  std::vector<int32_t> new_codes(cells.values.size());
  for (int32_t code = 0; code < std::ssize(new_codes); ++code) {
    new_codes[code] = builder.CodeOf(rewrite(code));
  }
  cells.values = builder.Finish().values;
  for (int32_t& code : cells.codes) code = new_codes[code];
}

std::vector<int64_t> ItemEdges(const TextColumn& arrays) {
  std::vector<int64_t> edges = {0};
  for (const int32_t code : arrays.codes) {
    edges.push_back(edges.back() + ItemCount(arrays.values[code]));
  }
  return edges;
}

Table TakeRows(const Table& table, std::span<const int64_t> rows) {
  std::vector<int32_t> owners(rows.size());
  std::iota(owners.begin(), owners.end(), 0);
  return TakeOwnedRows(table, rows, owners);
}

}  // namespace tabgen
