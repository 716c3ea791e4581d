// Turns sampled records into the texts of their cells.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"

#include "core/row_chunk.h"
#include "worker/codec/record.h"
#include "worker/codec/row_codec.h"
#include "worker/profile/composition/cell_template.h"
#include "worker/profile/privacy/inventor.h"

namespace tabgen {

// Thread-safe.
class RowWriter {
 public:
  // `codec` must outlive the writer.
  explicit RowWriter(const RowCodec& codec);

  // Adds a cell to each of `columns`, which has an entry for each of the layout's. The seed and the
  // row's number decide the cells that are made up.
  void Write(const Record& record, uint64_t seed, int64_t row,
             std::vector<TextCells>& columns) const;

  // The same for one column.
  void WriteCell(const Record& record, int32_t column, uint64_t seed, int64_t row,
                 TextCells& cells) const;

 private:
  struct List {
    int32_t index;
    // Exactly one.
    std::vector<RowWriter> items;
  };

  struct Template {
    CellTemplate cell;
    // For each of its quotations.
    std::vector<int32_t> columns;
  };

  void AddTemplates(int32_t column);
  std::string Fill(const Template& form, const Record& record, uint64_t seed, int64_t row) const;
  void WriteList(const List& list, const Record& owner, uint64_t seed, int64_t row,
                 TextCells& cells) const;

  const RowCodec* codec_;
  // All have an entry for each of the layout's columns.
  std::vector<std::optional<Inventor>> inventors_;
  std::vector<std::optional<List>> lists_;
  // By piece.
  std::vector<absl::flat_hash_map<int32_t, Template>> templates_;
};

}  // namespace tabgen
