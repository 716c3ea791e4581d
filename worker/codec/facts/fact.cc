#include "worker/codec/facts/fact.h"

#include "worker/codec/row_codec.h"

namespace tabgen {

const ColumnCodec& FactParts::codec(int index) const {
  return row_codec.columns()[stored.columns(index)];
}

bool FactParts::IsBefore(int a, int b) const {
  return row_codec.FieldOf(stored.columns(a)) < row_codec.FieldOf(stored.columns(b));
}

std::unique_ptr<Fact> MakeFact(const FactParts& parts) {
  switch (parts.stored.fact().kind_case()) {
    case v1::Fact::kInequality:
      return MakeInequality(parts);
    case v1::Fact::kImplication:
      return MakeImplication(parts);
    case v1::Fact::kBands:
      return MakeBands(parts);
    case v1::Fact::kFormula:
      return MakeFormula(parts);
    case v1::Fact::kSupport:
      return MakeSupport(parts);
    case v1::Fact::kNesting:
      return MakeNesting(parts);
    case v1::Fact::kCalendar:
      return MakeCalendar(parts);
    case v1::Fact::kRange:
    case v1::Fact::kAllowed:
      return MakeDomain(parts);
    case v1::Fact::kPolygon:
      return MakePolygon(parts);
    case v1::Fact::KIND_NOT_SET:
      break;
  }
  return MakeCombinations(parts);
}

}  // namespace tabgen
