#include "worker/codec/fact.h"

#include "worker/codec/combinations_fact.h"

namespace tabgen {

std::unique_ptr<Fact> MakeFact(const v1::StoredFact& stored, std::span<const ColumnCodec> codecs) {
  return std::make_unique<CombinationsFact>(stored, codecs);
}

}  // namespace tabgen
