// The items of one column's cells: an array's items, tags, or the words of a text.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "tabgen/v1/manifest.pb.h"
#include "worker/codec/column_codec.h"
#include "worker/codec/record.h"

namespace tabgen {

class RowCodec;

// A run of this many words that few texts have is never repeated.
inline constexpr size_t kRunWords = 6;

// What `ListCoding.rare_runs` holds for some words, given as pieces. A whole text's differs from
// that of the same words inside a longer one.
uint64_t HashRun(std::span<const int32_t> words, bool is_whole_text);

// An array and tags have as many items as their column's cell says. A text goes on until its end
// is drawn, since a sentence cannot be planned by its length. Thread-safe.
class ListCodec {
 public:
  // `codec` is that of the owners' `column`, and must outlive the list's.
  ListCodec(int32_t column, const ColumnCodec& codec, int32_t first_slot);
  ListCodec(ListCodec&&) noexcept;
  ~ListCodec();

  int32_t column() const { return column_; }
  const v1::ListCoding& coding() const { return codec_->coding().list(); }
  const RowCodec& items() const { return *items_; }
  bool is_text() const { return codec_->column().type() == v1::COLUMN_TYPE_TEXT; }

  // 0 where the cell is missing.
  int64_t MostItems(const Record& owner) const;

  // Whether `next` is no item, but the end of a text.
  bool IsEnd(const Record& next) const { return is_text() && next.cells[0].piece == end_piece_; }

  // Whether `next` may not follow `items`. Only items of one column are ever forbidden.
  bool Forbids(std::span<const Record> items, const Record& next) const;

 private:
  bool RepeatsRareRun(std::span<const Record> words, const Record& next) const;

  int32_t column_;
  const ColumnCodec* codec_;
  std::unique_ptr<const RowCodec> items_;
  int32_t end_piece_ = 0;
};

}  // namespace tabgen
