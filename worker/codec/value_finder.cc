#include "worker/codec/value_finder.h"

#include <utility>

#include "core/cell_format.h"

namespace tabgen {

Stretches MissingCells(const ColumnCodec& codec) {
  Stretches missing;
  if (codec.column().missing_spellings().empty()) return missing;
  const auto& pieces = codec.coding().pieces();
  for (int32_t i = pieces.size() - 1; i >= 0 && !pieces[i].has_low(); --i) {
    if (pieces[i].has_text() && IsMissing(pieces[i].text(), codec.column())) {
      missing.push_back(codec.OfPiece(i));
    }
  }
  return Unite(std::move(missing));
}

ValueFinder::ValueFinder(const ColumnCodec& codec) : codec_(&codec), missing_(MissingCells(codec)) {
  for (int32_t i = 0; shows_values() && i < codec.coding().pieces_size(); ++i) {
    const v1::Piece& piece = codec.coding().pieces(i);
    if (piece.has_text() && !piece.has_low()) labels_.emplace(piece.text(), codec.OfPiece(i));
  }
}

bool ValueFinder::IsMissing(std::string_view text) const {
  return text.empty() || tabgen::IsMissing(text, codec_->column());
}

std::optional<ValueSet> ValueFinder::Equal(std::string_view text) const {
  if (IsMissing(text)) return missing_.empty() ? std::nullopt : std::optional(missing());
  if (IsNumeric(codec_->column()) && shows_values()) {
    if (const std::optional<double> number = ParseNumber(text, codec_->column())) {
      const bool is_held =
          codec_->coding().has_result_range() || codec_->Between(*number, *number).length() > 0;
      return is_held ? std::optional(Within({*number, *number})) : std::nullopt;
    }
  }
  const auto found = labels_.find(text);
  if (found == labels_.end()) return std::nullopt;
  return ValueSet{.stretches = {found->second}};
}

std::optional<ValueSet> ValueFinder::Nearest(std::string_view text) const {
  if (std::optional<ValueSet> equal = Equal(text)) return equal;
  if (!IsNumeric(codec_->column()) || !shows_values()) return std::nullopt;
  const std::optional<double> number = ParseNumber(text, codec_->column());
  if (!number || codec_->labels().begin == 0) return std::nullopt;
  const double place = codec_->Between(*number, *number).begin;
  return ValueSet{.stretches = {{place - 1, std::min(place + 1, codec_->labels().begin)}}};
}

ValueSet ValueFinder::Within(Interval interval) const {
  ValueSet values = {.numbers = {interval}};
  if (!codec_->coding().has_result_range()) return values;
  // The numbers that override a formula are labels.
  for (const auto& [text, stretch] : labels_) {
    const std::optional<double> number = ParseNumber(text, codec_->column());
    if (number && interval.Contains(*number)) values.stretches.push_back(stretch);
  }
  return values;
}

}  // namespace tabgen
