#include "worker/codec/facts/number_axis.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "core/cell_format.h"
#include "worker/codec/row_codec.h"

namespace tabgen {

NumberAxis::NumberAxis(const FactParts& parts, int index)
    : row_codec_(&parts.row_codec),
      column_(parts.stored.columns(index)),
      codec_(&parts.codec(index)) {
  for (int32_t i = 0; i < codec_->coding().pieces_size(); ++i) {
    const v1::Piece& piece = codec_->coding().pieces(i);
    if (piece.has_low()) continue;
    if (const std::optional<double> number = ParseNumber(piece.text(), codec_->column())) {
      overrides_.emplace_back(*number, codec_->OfPiece(i));
    } else {
      no_numbers_.push_back(codec_->OfPiece(i));
    }
  }
  no_numbers_ = Unite(std::move(no_numbers_));
}

Stretches NumberAxis::Within(std::span<const Interval> intervals, PartialRow row) const {
  const double offset = is_computed() ? row_codec_->Computed(column_, row) : 0;
  Stretches stretches;
  stretches.reserve(intervals.size() + no_numbers_.size());
  for (const Interval& interval : intervals) stretches.push_back(codec_->Within(interval, offset));
  for (const Override& label : overrides_) {
    const auto has_it = [&](const Interval& interval) { return interval.Contains(label.number); };
    if (std::ranges::any_of(intervals, has_it)) stretches.push_back(label.stretch);
  }
  return Unite(std::move(stretches));
}

Stretches NumberAxis::OrNoNumber(Stretches numbers) const {
  if (no_numbers_.empty()) return numbers;
  numbers.insert(numbers.end(), no_numbers_.begin(), no_numbers_.end());
  return Unite(std::move(numbers));
}

}  // namespace tabgen
