// Something that must be true of every row, as a limit on each cell given the cells before it.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "tabgen/v1/manifest.pb.h"
#include "worker/codec/column_codec.h"
#include "worker/codec/stretch.h"

namespace tabgen {

class RowCodec;

// A cell for each column. Those before the current one in generation order are set.
using PartialRow = std::span<const Cell>;

// Thread-safe.
class Fact {
 public:
  virtual ~Fact() = default;

  // Narrows what `column`, one of this fact's, may hold.
  virtual void Restrict(int32_t column, PartialRow row, Allowed& allowed) const = 0;

  // Turns what was drawn for `column` into its value, where the two differ.
  virtual void Complete(int32_t /*column*/, PartialRow /*row*/, Cell& /*cell*/) const {}
};

// `stored` and `row_codec` must outlive the fact. The codec has its columns and fields already, but
// not yet its facts.
struct FactParts {
  const ColumnCodec& codec(int index) const;
  // Whether the fact's column `a` is generated before its column `b`.
  bool IsBefore(int a, int b) const;

  const v1::StoredFact& stored;
  const RowCodec& row_codec;
};

std::unique_ptr<Fact> MakeFact(const FactParts& parts);

// One for each kind. A new kind is a file here, and a line in fact.cc.
std::unique_ptr<Fact> MakeCombinations(const FactParts& parts);
std::unique_ptr<Fact> MakeInequality(const FactParts& parts);
std::unique_ptr<Fact> MakeImplication(const FactParts& parts);
std::unique_ptr<Fact> MakeBands(const FactParts& parts);
std::unique_ptr<Fact> MakeFormula(const FactParts& parts);
std::unique_ptr<Fact> MakeSupport(const FactParts& parts);
std::unique_ptr<Fact> MakeNesting(const FactParts& parts);
std::unique_ptr<Fact> MakeCalendar(const FactParts& parts);
// For a declared range or set.
std::unique_ptr<Fact> MakeDomain(const FactParts& parts);
std::unique_ptr<Fact> MakePolygon(const FactParts& parts);

}  // namespace tabgen
