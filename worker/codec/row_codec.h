// The automaton that makes a record: which field comes next, what it may hold, and which lists
// follow the fields. A list's items are records too.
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
#include "worker/codec/list_codec.h"
#include "worker/codec/stretch.h"

namespace tabgen {

// A column at its place in the generation order.
struct Field {
  static constexpr int32_t kNoSlot = -1;

  int32_t column = 0;
  // The network's slot that predicts it. Without one, it is drawn by the input's frequencies from
  // what the facts allow, which for a determined column is one value.
  int32_t slot = kNoSlot;
  // The facts about it, and the first field that any of them is about.
  std::vector<int32_t> facts;
  int32_t first_related_field = 0;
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
  // The predicted fields get slots from `first_slot` on, and then the lists' items do.
  explicit RowCodec(v1::RowCoding coding, int32_t first_slot = 0);
  RowCodec(const RowCodec&) = delete;
  RowCodec& operator=(const RowCodec&) = delete;

  const v1::RowCoding& coding() const { return coding_; }
  // In the file's order, and then the hidden ones.
  const std::vector<ColumnCodec>& columns() const { return columns_; }
  // Both in generation order.
  const std::vector<Field>& fields() const { return fields_; }
  const std::vector<ListCodec>& lists() const { return lists_; }
  // The column of each of its own and its items' slots.
  const std::vector<const ColumnCodec*>& slots() const { return slots_; }

  int32_t field_count() const { return static_cast<int32_t>(fields_.size()); }
  int32_t FieldOf(int32_t column) const { return field_of_[column]; }
  const Fact& fact(int index) const { return *facts_[index]; }

  // Whether the numbers on the column's axis are a formula's remainders.
  bool IsComputed(int32_t column) const { return coding_.columns(column).has_result_range(); }
  // What that formula gives for `row`.
  double Computed(int32_t column, PartialRow row) const;

  // Sets `allowed` to what `field` may hold after the earlier fields of `row`, which has a cell
  // for each column. Returns the reason if that is nothing. The fact `ignored` has no say.
  std::optional<DeadEnd> FindAllowed(int32_t field, PartialRow row, Allowed& allowed,
                                     const Fact* ignored = nullptr) const;

  // Stores in `row` what was drawn for `field`.
  void SetCell(int32_t field, Cell drawn, std::span<Cell> row) const;

 private:
  v1::RowCoding coding_;
  std::vector<ColumnCodec> columns_;
  std::vector<Field> fields_;
  std::vector<int32_t> field_of_;
  std::vector<ListCodec> lists_;
  std::vector<const ColumnCodec*> slots_;
  std::vector<std::unique_ptr<Fact>> facts_;
};

}  // namespace tabgen
