// Rows as cell texts that stand side by side, which is how they are made, stored and written.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/table.h"
#include "tabgen/v1/table.pb.h"

namespace tabgen {

// One column's cell texts, laid out as Arrow lays them out.
struct TextCells {
  // Ends the cell that was appended to `text`.
  void EndCell() { offsets.push_back(static_cast<int32_t>(text.size())); }

  void Add(std::string_view cell) {
    text.append(cell);
    EndCell();
  }

  int64_t size() const { return std::ssize(offsets) - 1; }
  std::string_view operator[](int64_t row) const {
    return {text.data() + offsets[row], text.data() + offsets[row + 1]};
  }

  std::string text;
  // Cell i is text[offsets[i], offsets[i + 1]).
  std::vector<int32_t> offsets = {0};
  // For an array, whose cells are lengths: the cells of each column of its items.
  std::vector<TextCells> items;
};

// Some rows of a table, as the writers of each format take them.
struct TextRows {
  const v1::TableLayout& layout;
  // One for each of the layout's columns.
  const std::vector<TextCells>& columns;
  int32_t begin;
  int32_t end;
};

// Whether the column is a file's array or map with a table of items. Tags and words are not: their
// cells hold all of their text.
bool HasItems(const v1::Column& column);

// The rows from `begin` up to `end`, with their items. Each column's text must be below 2 GiB.
std::vector<TextCells> ToTextCells(const Table& table, int64_t begin, int64_t end);

// The opposite: `columns` has cells for each of the layout's columns.
Table ToTable(const v1::TableLayout& layout, const std::vector<TextCells>& columns);

// Sets `owners` in every table of items below the outermost `table`.
void SetOwners(Table& table);

}  // namespace tabgen
