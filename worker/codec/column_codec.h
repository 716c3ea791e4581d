// One column's way from a symbol to a cell, and from a cell to its text.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tabgen/v1/manifest.pb.h"
#include "tabgen/v1/table.pb.h"
#include "worker/codec/stretch.h"
#include "worker/profile/interval.h"

namespace tabgen {

// A sampled value.
struct Cell {
  int32_t piece = 0;
  // NaN unless the cell is a number.
  double number = std::numeric_limits<double>::quiet_NaN();
};

// The multiple of `unit`, a power of ten, that is nearest to `number`, as the very double that
// parsing its digits would give. A unit of 0 leaves the number as it is.
double OnGrid(double number, double unit);

// Thread-safe.
class ColumnCodec {
 public:
  // Both arguments must outlive the codec.
  ColumnCodec(const v1::Column& column, const v1::ColumnCoding& coding);

  const v1::Column& column() const { return *column_; }
  const v1::ColumnCoding& coding() const { return *coding_; }

  int32_t symbol_count() const { return coding_->symbol_ends_size(); }
  int32_t SymbolOf(int32_t piece) const { return symbol_of_piece_[piece]; }
  int32_t FirstPieceOf(int32_t symbol) const {
    return symbol == 0 ? 0 : coding_->symbol_ends(symbol - 1);
  }

  // The piece that is exactly `text`, or the number of pieces if there is none.
  int32_t PieceOfText(std::string_view text) const;

  Stretch whole() const { return {0, piece_edges_.back()}; }
  // All but the withheld piece, which comes last.
  Stretch drawable() const { return {0, drawable_end_}; }
  Stretch OfPiece(int32_t piece) const { return {piece_edges_[piece], piece_edges_[piece + 1]}; }
  // The numbers from `low` to `high`, both included. May be empty.
  Stretch Between(double low, double high) const;
  // The numbers that are in `interval` once `offset`, a formula's value, is added. May be empty.
  Stretch Within(const Interval& interval, double offset = 0) const;
  // From the least number on the axis to the greatest. Just 0 if there is none.
  Interval Extent() const;
  // The cells that are no numbers. May be empty.
  Stretch labels() const { return {piece_edges_[highs_.size()], piece_edges_.back()}; }
  // Symbol i is the stretch from edge i to edge i + 1.
  std::span<const double> symbol_edges() const { return symbol_edges_; }

  // The value at `position`, which lies in `symbol`.
  Cell At(int32_t symbol, double position) const;

  void AppendText(Cell cell, std::string& out) const;

 private:
  const v1::Column* column_;
  const v1::ColumnCoding* coding_;
  std::vector<double> piece_edges_ = {0};
  std::vector<double> symbol_edges_ = {0};
  std::vector<int32_t> symbol_of_piece_;
  double drawable_end_ = 0;
  // The greatest number of each piece that has numbers.
  std::vector<double> highs_;
};

}  // namespace tabgen
