// How a cell is built from other cells of its row, as a link is from a key.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"

namespace tabgen {

// The text of another column's cell.
struct Quotation {
  enum class Case { kSame, kLower, kUpper };

  std::string Of(std::string_view cell) const;

  std::string column;
  Case letters = Case::kSame;
  // Characters that are left out at the cell's beginning.
  int skipped = 0;
};

struct CellTemplate {
  // Nothing for any text that ToCell does not give.
  static std::optional<CellTemplate> FromCell(std::string_view cell);

  // A reserved cell, so that a template can stand in a table and in a model as a label does.
  // Without its reserved marks it reads like `<https://example.com/{id}>`.
  std::string ToCell() const;

  // `cell_of(i)` is the cell that quotation i is about.
  std::string Fill(absl::FunctionRef<std::string(size_t index)> cell_of) const;

  // One before each quotation, and one after the last. They may be empty.
  std::vector<std::string> literals;
  std::vector<Quotation> quotations;
};

}  // namespace tabgen
