#include "worker/codec/hidden_column.h"

#include <algorithm>
#include <utility>

namespace tabgen {

int32_t AddHiddenColumn(HiddenColumn hidden, int32_t next, FittedCoding& fitted) {
  v1::RowCoding& coding = fitted.coding;
  const int32_t index = coding.columns_size();
  coding.add_hidden_columns()->set_name(hidden.name);
  coding.add_order(index);
  auto& order = *coding.mutable_order();
  std::rotate(std::ranges::find(order, next), order.end() - 1, order.end());

  std::vector<int64_t> counts(hidden.labels.size());
  for (const int32_t piece : hidden.pieces) ++counts[piece];
  v1::ColumnCoding& column = *coding.add_columns();
  column.set_predicted(counts.size() > 1);
  for (size_t i = 0; i < counts.size(); ++i) {
    v1::Piece& piece = *column.add_pieces();
    piece.set_text(hidden.labels[i]);
    piece.set_count(counts[i]);
    column.add_symbol_ends(column.pieces_size());
  }
  fitted.pieces.push_back(std::move(hidden.pieces));
  return index;
}

}  // namespace tabgen
