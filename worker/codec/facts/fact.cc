#include "worker/codec/facts/fact.h"

namespace tabgen {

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
    default:
      break;
  }
  return MakeCombinations(parts);
}

}  // namespace tabgen
