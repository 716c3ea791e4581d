#include "worker/codec/column_codec.h"

#include <algorithm>
#include <cmath>

#include "core/cell_format.h"

namespace tabgen {
namespace {

double NumbersIn(const v1::Piece& span) {
  return std::round((span.high() - span.low()) / span.step()) + 1;
}

}  // namespace

ColumnCodec::ColumnCodec(const v1::Column& column, const v1::ColumnCoding& coding)
    : column_(&column), coding_(&coding) {
  for (const v1::Piece& piece : coding.pieces()) {
    piece_edges_.push_back(piece_edges_.back() + static_cast<double>(piece.count()));
  }
  for (int32_t symbol = 0; symbol < symbol_count(); ++symbol) {
    symbol_of_piece_.resize(coding.symbol_ends(symbol), symbol);
    symbol_edges_.push_back(piece_edges_.at(coding.symbol_ends(symbol)));
  }
}

Cell ColumnCodec::At(int32_t symbol, double position) const {
  const auto above = std::upper_bound(piece_edges_.begin() + FirstPieceOf(symbol) + 1,
                                      piece_edges_.begin() + coding_->symbol_ends(symbol), position);
  Cell cell = {.piece = static_cast<int32_t>(above - piece_edges_.begin() - 1)};
  const v1::Piece& piece = coding_->pieces(cell.piece);
  if (piece.has_low()) cell.number = piece.low();
  if (piece.has_text()) return cell;

  const Stretch stretch = OfPiece(cell.piece);
  const double numbers = NumbersIn(piece);
  const double index = std::floor((position - stretch.begin) / stretch.length() * numbers);
  cell.number += std::clamp(index, 0.0, numbers - 1) * piece.step();
  return cell;
}

void ColumnCodec::AppendText(Cell cell, std::string& out) const {
  const v1::Piece& piece = coding_->pieces(cell.piece);
  if (piece.has_text()) {
    out += piece.text();
  } else {
    AppendNumber(cell.number, column_->number_format(), out);
  }
}

}  // namespace tabgen
