// Computes a sum, a product or the end of a gap. What is drawn for its column is the remainder.
#include "worker/profile/formula.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/cell_format.h"
#include "worker/codec/facts/fact.h"
#include "worker/codec/row_codec.h"

namespace tabgen {
namespace {

class Formula final : public Fact {
 public:
  explicit Formula(const FactParts& parts)
      : stored_(parts.stored),
        row_codec_(parts.row_codec),
        column_(*stored_.columns().rbegin()),
        codec_(row_codec_.columns()[column_]) {}

  // Keeps the result within the input's range.
  void Restrict(int32_t column, PartialRow row, Allowed& allowed) const override {
    if (column != column_) return;
    const double value = row_codec_.Computed(column, row);
    const auto remainder = [&](double result) { return Round(result - value); };
    const v1::Range& range = codec_.coding().result_range();
    const Stretch numbers = codec_.Between(remainder(range.low()), remainder(range.high()));
    // Terms whose result is out of range are a dead end, and no reason for a missing cell.
    const bool has_all_terms =
        std::none_of(stored_.columns().begin(), stored_.columns().end() - 1,
                     [&](int32_t term) { return std::isnan(row[term].number); });
    allowed.Intersect(
        std::array{numbers, numbers.length() <= 0 && has_all_terms ? numbers : codec_.labels()});
  }

  void Complete(int32_t column, PartialRow row, Cell& cell) const override {
    if (column != column_) return;
    const v1::Piece& piece = codec_.coding().pieces(cell.piece);
    // A label may be a number that overrides the formula.
    cell.number = piece.has_text() ? ParseNumber(piece.text(), codec_.column()).value_or(NAN)
                                   : Round(row_codec_.Computed(column, row) + cell.number);
  }

 private:
  double Round(double number) const {
    return RoundToFormat(number, codec_.column().number_format());
  }

  const v1::StoredFact& stored_;
  const RowCodec& row_codec_;
  int32_t column_;
  const ColumnCodec& codec_;
};

}  // namespace

std::unique_ptr<Fact> MakeFormula(const FactParts& parts) {
  return std::make_unique<Formula>(parts);
}

}  // namespace tabgen
