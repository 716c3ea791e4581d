#include "worker/codec/exceptions.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"

#include "worker/codec/hidden_column.h"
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
  // Where `last` is computed, its terms count too.
  std::set<int32_t> read;
  for (const int32_t fact : codec.fields()[codec.FieldOf(last)].facts) {
    const auto& of_fact = codec.coding().facts(fact).columns();
    read.insert(of_fact.begin(), of_fact.end());
  }
  Allowed allowed;
  for (int64_t row = 0; row < std::ssize(breaks); ++row) {
    for (const int32_t i : read) {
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
  const int64_t rows = std::ssize(breaks);
  v1::StoredFact& stored = *fitted.coding.mutable_facts(index);
  stored.set_exception_column(AddHiddenColumn(
      {absl::StrCat("exception to ", stored.fact().name()), {"no", "yes"}, std::move(breaks)}, last,
      fitted));
  // A sample's share strays a little from its aim, so the aim is below the input's.
  auto& flags = *fitted.coding.mutable_columns(stored.exception_column())->mutable_pieces();
  flags[1].set_count(std::max<int64_t>(1, flags[1].count() * 9 / 10));
  flags[0].set_count(rows - flags[1].count());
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
