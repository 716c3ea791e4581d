// The automaton that makes a row: which field comes next, and what it may hold.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "tabgen/v1/manifest.pb.h"
#include "worker/codec/column_codec.h"
#include "worker/codec/facts/fact.h"
#include "worker/codec/stretch.h"

namespace tabgen {

// A column at its place in the generation order.
struct Field {
  static constexpr int32_t kNoSlot = -1;

  int32_t column = 0;
  // The network's slot that predicts it. Without one, it is drawn by the input's frequencies from
  // what the facts allow, which for a determined column is one value.
  int32_t slot = kNoSlot;
};

// Why a field has no value left.
struct DeadEnd {
  // The fact that ruled out the last value.
  std::string_view fact;
  // The first field that had a part in it.
  int32_t first_field = 0;
};

// Thread-safe.
class RowCodec {
 public:
  explicit RowCodec(v1::RowCoding coding);
  RowCodec(const RowCodec&) = delete;
  RowCodec& operator=(const RowCodec&) = delete;

  const v1::RowCoding& coding() const { return coding_; }
  // In the file's order, and then the hidden ones.
  const std::vector<ColumnCodec>& columns() const { return columns_; }
  // In generation order.
  const std::vector<Field>& fields() const { return fields_; }

  const Fact& fact(int index) const { return *facts_[index]; }

  // Sets `allowed` to what `field` may hold after the earlier fields of `row`, which has a cell
  // for each column. Returns the reason if that is nothing.
  std::optional<DeadEnd> FindAllowed(int32_t field, std::span<const Cell> row,
                                     Allowed& allowed) const;

  // Stores what was drawn for `field` in `row`.
  void SetCell(int32_t field, Cell drawn, std::span<Cell> row) const;

 private:
  v1::RowCoding coding_;
  std::vector<ColumnCodec> columns_;
  std::vector<Field> fields_;
  std::vector<std::unique_ptr<Fact>> facts_;
  // For each field: the facts about it, and the first field that any of them is about.
  std::vector<std::vector<int32_t>> facts_of_field_;
  std::vector<int32_t> first_related_field_;
};

}  // namespace tabgen
