// Keeps a point in its declared polygons: the coordinate that is drawn first to where they are, and
// the second to their section there. A category that comes last is kept to those that hold the
// point.
#include <cmath>
#include <utility>
#include <vector>

#include "worker/codec/facts/fact.h"
#include "worker/codec/facts/number_axis.h"
#include "worker/profile/geometry/area.h"

namespace tabgen {
namespace {

class InPolygon final : public Fact {
 public:
  // `x` and `y` are the fact's coordinates in generation order.
  InPolygon(const FactParts& parts, int x, int y)
      : x_(parts, x),
        y_(parts, y),
        areas_(Areas::Of(parts.stored.fact().polygon(),
                         x < y ? Areas::Axes::kLongitudeFirst : Areas::Axes::kLatitudeFirst)
                   .value()) {
    if (parts.stored.columns_size() == 2) return;
    category_ = parts.stored.columns(0);
    categories_ = &parts.codec(0);
    category_before_x_ = parts.IsBefore(0, x);
    category_before_y_ = parts.IsBefore(0, y);
  }

  void Restrict(int32_t column, PartialRow row, Allowed& allowed) const override {
    const double x = row[x_.column()].number;
    if (column == x_.column()) {
      const Area* area = category_before_x_ ? AreaOf(row) : nullptr;
      if (area != nullptr) allowed.Intersect(x_.OrNoNumber(x_.Within(area->extent(), row)));
    } else if (column == y_.column()) {
      const Area* area = category_before_y_ ? AreaOf(row) : nullptr;
      if (area == nullptr || std::isnan(x)) return;
      // An x at which no y is left is a dead end, and no reason for a missing cell.
      const Stretches ys = y_.Within(area->Section(x), row);
      allowed.Intersect(ys.empty() ? ys : y_.OrNoNumber(ys));
    } else if (const double y = row[y_.column()].number;
               !category_before_y_ && !std::isunordered(x, y)) {
      allowed.Intersect(CategoriesAt({x, y}));
    }
  }

 private:
  const Area* AreaOfPiece(int32_t piece) const {
    return areas_.Find(categories_->coding().pieces(piece).text());
  }

  const Area* AreaOf(PartialRow row) const {
    return categories_ == nullptr ? areas_.Find("") : AreaOfPiece(row[category_].piece);
  }

  Stretches CategoriesAt(Point point) const {
    Stretches stretches;
    for (int32_t piece = 0; piece < categories_->coding().pieces_size(); ++piece) {
      const Area* area = AreaOfPiece(piece);
      if (area == nullptr || area->Contains(point)) {
        stretches.push_back(categories_->OfPiece(piece));
      }
    }
    return Unite(std::move(stretches));
  }

  NumberAxis x_;
  NumberAxis y_;
  Areas areas_;
  int32_t category_ = 0;
  // Null if the rule has no category.
  const ColumnCodec* categories_ = nullptr;
  bool category_before_x_ = true;
  bool category_before_y_ = true;
};

}  // namespace

std::unique_ptr<Fact> MakePolygon(const FactParts& parts) {
  int x = parts.stored.columns_size() - 2;
  int y = x + 1;
  if (parts.IsBefore(y, x)) std::swap(x, y);
  return std::make_unique<InPolygon>(parts, x, y);
}

}  // namespace tabgen
