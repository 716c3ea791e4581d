// Something that must be true of every row, as a limit on each cell given the cells before it.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "tabgen/v1/manifest.pb.h"
#include "worker/codec/column_codec.h"
#include "worker/codec/stretch.h"

namespace tabgen {

// Thread-safe.
class Fact {
 public:
  virtual ~Fact() = default;

  // Narrows what `column`, one of this fact's, may hold. `row` has a cell for each of the table's
  // columns, and those before `column` in generation order are set.
  virtual void Restrict(int32_t column, std::span<const Cell> row, Allowed& allowed) const = 0;
};

// Both arguments must outlive the fact.
std::unique_ptr<Fact> MakeFact(const v1::StoredFact& stored, std::span<const ColumnCodec> codecs);

}  // namespace tabgen
