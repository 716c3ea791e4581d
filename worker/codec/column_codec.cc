#include "worker/codec/column_codec.h"

#include <algorithm>
#include <cmath>

#include "core/cell_format.h"
#include "worker/profile/formula.h"

namespace tabgen {
namespace {

double NumbersIn(const v1::Piece& span) {
  return span.step() == 0 ? 1 : std::round((span.high() - span.low()) / span.step()) + 1;
}

}  // namespace

double OnGrid(double number, double unit) {
  if (unit == 0) return number;
  if (unit >= 1) return std::round(number / unit) * unit;
  const double scale = std::round(1 / unit);
  return std::round(number * scale) / scale;
}

ColumnCodec::ColumnCodec(const v1::Column& column, const v1::ColumnCoding& coding)
    : column_(&column), coding_(&coding) {
  for (const v1::Piece& piece : coding.pieces()) {
    piece_edges_.push_back(piece_edges_.back() + static_cast<double>(piece.count()));
    if (!piece.withheld()) drawable_end_ = piece_edges_.back();
    if (piece.has_low()) highs_.push_back(piece.high());
  }
  for (int32_t symbol = 0; symbol < symbol_count(); ++symbol) {
    symbol_of_piece_.resize(coding.symbol_ends(symbol), symbol);
    symbol_edges_.push_back(piece_edges_.at(coding.symbol_ends(symbol)));
  }
}

int32_t ColumnCodec::PieceOfText(std::string_view text) const {
  const auto& pieces = coding_->pieces();
  const auto found = std::ranges::find_if(
      pieces, [&](const v1::Piece& piece) { return piece.has_text() && piece.text() == text; });
  return static_cast<int32_t>(found - pieces.begin());
}

Stretch ColumnCodec::Between(double low, double high) const {
  // Allows for the rounding of a quotient by a span's step.
  constexpr double kSlack = 1e-6;
  const auto position = [&](auto piece, double number, auto count_before) {
    const auto index = static_cast<int32_t>(piece - highs_.begin());
    if (piece == highs_.end() || coding_->pieces(index).step() == 0) return piece_edges_[index];
    const v1::Piece& span = coding_->pieces(index);
    const double before =
        std::clamp(count_before((number - span.low()) / span.step()), 0.0, NumbersIn(span));
    return piece_edges_[index] + OfPiece(index).length() * before / NumbersIn(span);
  };
  return {position(std::ranges::lower_bound(highs_, low), low,
                   [](double steps) { return std::ceil(steps - kSlack); }),
          position(std::ranges::upper_bound(highs_, high), high,
                   [](double steps) { return std::floor(steps + kSlack) + 1; })};
}

Stretch ColumnCodec::Within(const Interval& interval, double offset) const {
  const auto on_axis = [&](double bound) {
    if (offset == 0) return bound;
    // The subtraction must not carry a bound across a remainder that it equals.
    const double rounded = RoundToFormat(bound - offset, column_->number_format());
    const bool is_noise = std::abs(rounded - (bound - offset)) <= 1e-12 * std::abs(bound);
    return is_noise ? rounded : bound - offset;
  };
  const double low = on_axis(interval.low);
  const double high = on_axis(interval.high);
  Stretch stretch = Between(low, high);
  if (interval.low_excluded) stretch.begin = Between(low, low).end;
  if (interval.high_excluded) stretch.end = Between(high, high).begin;
  return stretch;
}

Interval ColumnCodec::Extent() const {
  return highs_.empty() ? Interval{0, 0} : Interval{coding_->pieces(0).low(), highs_.back()};
}

Cell ColumnCodec::At(int32_t symbol, double position) const {
  const auto above =
      std::upper_bound(piece_edges_.begin() + FirstPieceOf(symbol) + 1,
                       piece_edges_.begin() + coding_->symbol_ends(symbol), position);
  Cell cell = {.piece = static_cast<int32_t>(above - piece_edges_.begin() - 1)};
  const v1::Piece& piece = coding_->pieces(cell.piece);
  if (piece.has_low()) cell.number = piece.low();
  if (piece.has_text()) return cell;

  const Stretch stretch = OfPiece(cell.piece);
  const double numbers = NumbersIn(piece);
  const double index = std::floor((position - stretch.begin) / stretch.length() * numbers);
  cell.number =
      OnGrid(piece.low() + std::clamp(index, 0.0, numbers - 1) * piece.step(), piece.unit());
  return cell;
}

void ColumnCodec::AppendText(Cell cell, std::string& out) const {
  const v1::Piece& piece = coding_->pieces(cell.piece);
  if (piece.has_text()) {
    out += piece.text();
  } else {
    AppendNumber(cell.number, *column_, out);
  }
}

}  // namespace tabgen
