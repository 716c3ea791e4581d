#include "worker/codec/list_codec.h"

#include <algorithm>
#include <cmath>

#include "absl/container/inlined_vector.h"

#include "core/reserved_cells.h"
#include "worker/codec/row_codec.h"
#include "worker/profile/lists.h"
#include "worker/profile/privacy/bloom_filter.h"
#include "worker/profile/privacy/stable_hash.h"

namespace tabgen {

uint64_t HashRun(std::span<const int32_t> words, bool is_whole_text) {
  uint64_t hash = is_whole_text;
  for (const int32_t word : words) hash = MixHash(hash, word);
  return hash;
}

ListCodec::ListCodec(int32_t column, const ColumnCodec& codec, int32_t first_slot)
    : column_(column),
      codec_(&codec),
      items_(std::make_unique<RowCodec>(coding().items(), first_slot)) {
  if (is_text()) end_piece_ = items_->columns()[0].PieceOfText(kEndOfText);
}

ListCodec::ListCodec(ListCodec&&) noexcept = default;
ListCodec::~ListCodec() = default;

int64_t ListCodec::MostItems(const Record& owner) const {
  const Cell cell = owner.cells[column_];
  if (!std::isnan(cell.number)) {
    return std::clamp<int64_t>(std::llround(cell.number), 0, coding().most_items());
  }
  const std::string& text = codec_->coding().pieces(cell.piece).text();
  return text == kSomeText ? coding().most_items() : ItemCount(text);
}

bool ListCodec::Forbids(std::span<const Record> items, const Record& next) const {
  if (is_text()) return (items.empty() && IsEnd(next)) || RepeatsRareRun(items, next);
  const auto piece = [](const Record& item) { return item.cells[0].piece; };
  return coding().distinct() && std::ranges::find(items, piece(next), piece) != items.end();
}

bool ListCodec::RepeatsRareRun(std::span<const Record> words, const Record& next) const {
  const bool is_last = IsEnd(next) || std::ssize(words) + 1 == coding().most_items();
  const size_t looked_at = is_last ? words.size() : std::min(words.size(), kRunWords - 1);
  absl::InlinedVector<int32_t, kRunWords> pieces;
  for (const Record& word : words.last(looked_at)) pieces.push_back(word.cells[0].piece);
  if (!IsEnd(next)) pieces.push_back(next.cells[0].piece);

  const BloomFilter rare(coding().rare_runs());
  if (is_last && rare.MayContain(HashRun(pieces, /*is_whole_text=*/true))) return true;
  return !IsEnd(next) && pieces.size() >= kRunWords &&
         rare.MayContain(HashRun(std::span(pieces).last(kRunWords), /*is_whole_text=*/false));
}

}  // namespace tabgen
