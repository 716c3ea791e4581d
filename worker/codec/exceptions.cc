#include "worker/codec/exceptions.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"

#include "worker/codec/row_codec.h"
#include "worker/profile/facts/selection.h"

namespace tabgen {
namespace {

// For each row, 1 if the fact would not have allowed its cell in `last`, and otherwise 0.
std::vector<int32_t> FindBreaks(const RowCodec& codec, int index, int32_t last,
                                std::span<const ColumnView> columns, const FittedCoding& fitted) {
  const ColumnCodec& last_codec = codec.columns()[last];
  std::vector<int32_t> breaks(columns[last].rows());
  std::vector<Cell> cells(columns.size());
  Allowed allowed;
  for (int64_t row = 0; row < std::ssize(breaks); ++row) {
    for (const int32_t i : codec.coding().facts(index).columns()) {
      cells[i] = {fitted.pieces[i][row], columns[i].number(row)};
    }
    const auto [piece, number] = cells[last];
    const bool is_span =
        !last_codec.coding().pieces(piece).has_text() && !last_codec.coding().has_result_range();
    allowed.Reset(is_span ? last_codec.Between(number, number) : last_codec.OfPiece(piece));
    codec.fact(index).Restrict(last, cells, allowed);
    breaks[row] = allowed.stretches().empty();
  }
  return breaks;
}

// Adds a column of `breaks` for the fact `index`, just before `last` in the order.
void AddColumn(int index, int32_t last, std::vector<int32_t> breaks, FittedCoding& fitted) {
  v1::RowCoding& coding = fitted.coding;
  const int32_t column = coding.columns_size();
  coding.mutable_facts(index)->set_exception_column(column);
  coding.add_hidden_columns()->set_name(
      absl::StrCat("exception to ", coding.facts(index).fact().name()));
  coding.add_order(column);
  auto& order = *coding.mutable_order();
  std::rotate(std::ranges::find(order, last), order.end() - 1, order.end());

  // A sample's share strays a little from its aim, so the aim is below the input's.
  const int64_t exceptions = std::max<int64_t>(1, std::ranges::count(breaks, 1) * 9 / 10);
  v1::ColumnCoding& flags = *coding.add_columns();
  flags.set_predicted(true);
  for (const auto& [text, count] :
       {std::pair("no", std::ssize(breaks) - exceptions), {"yes", exceptions}}) {
    v1::Piece& piece = *flags.add_pieces();
    piece.set_text(text);
    piece.set_count(count);
    flags.add_symbol_ends(flags.pieces_size());
  }
  fitted.pieces.push_back(std::move(breaks));
}

}  // namespace

void AddExceptionColumns(std::span<const ColumnView> columns, FittedCoding& fitted) {
  v1::RowCoding& coding = fitted.coding;
  if (std::ranges::none_of(coding.facts(), HasLearnedExceptions, &v1::StoredFact::fact)) return;

  const RowCodec codec(coding);
  for (int i = 0; i < coding.facts_size(); ++i) {
    if (!HasLearnedExceptions(coding.facts(i).fact())) continue;
    const int32_t last = std::ranges::max(coding.facts(i).columns(), {}, [&](int32_t column) {
      return std::ranges::find(coding.order(), column);
    });
    AddColumn(i, last, FindBreaks(codec, i, last, columns, fitted), fitted);
  }
}

}  // namespace tabgen
