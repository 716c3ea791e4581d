// Computes a sum or a product. What is drawn for its column is the remainder.
#include "worker/profile/formula.h"

#include <array>

#include "worker/codec/facts/fact.h"

namespace tabgen {
namespace {

class Formula final : public Fact {
 public:
  explicit Formula(const FactParts& parts)
      : stored_(parts.stored),
        terms_(stored_.columns_size() - 1),
        column_(stored_.columns(terms_)),
        codec_(parts.codec(terms_)) {}

  // Keeps the result within the input's range.
  void Restrict(int32_t column, PartialRow row, Allowed& allowed) const override {
    if (column != column_) return;
    const double value = Value(row);
    const auto remainder = [&](double result) { return Round(result - value); };
    const v1::Range& range = codec_.coding().result_range();
    allowed.Intersect(std::array{codec_.Between(remainder(range.low()), remainder(range.high())),
                                 codec_.labels()});
  }

  void Complete(int32_t column, PartialRow row, Cell& cell) const override {
    if (column == column_) cell.number = Round(Value(row) + cell.number);
  }

 private:
  double Round(double number) const {
    return RoundToFormat(number, codec_.column().number_format());
  }

  double Value(PartialRow row) const {
    return Evaluate(
        stored_.fact().formula(), terms_, [&](int i) { return row[stored_.columns(i)].number; },
        codec_.column().number_format());
  }

  const v1::StoredFact& stored_;
  int terms_;
  int32_t column_;
  const ColumnCodec& codec_;
};

}  // namespace

std::unique_ptr<Fact> MakeFormula(const FactParts& parts) {
  return std::make_unique<Formula>(parts);
}

}  // namespace tabgen
