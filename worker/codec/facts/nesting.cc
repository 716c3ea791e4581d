// Gives a column a cell where the object that it lies in is there, and only there.
#include "core/table.h"
#include "worker/codec/facts/fact.h"

namespace tabgen {
namespace {

class Nesting final : public Fact {
 public:
  explicit Nesting(const FactParts& parts) {
    // The object's `{}` and the member's "unreached" never go together, and one of them is there.
    const auto mark_of = [&](int index) {
      return parts.codec(index).PieceOfText(index == 0 ? kObjectCell : kUnreachedCell);
    };
    const int later = parts.IsBefore(0, 1) ? 1 : 0;
    const ColumnCodec& codec = parts.codec(later);
    earlier_ = parts.stored.columns(1 - later);
    earlier_mark_ = mark_of(1 - later);
    if (const int32_t mark = mark_of(later); mark < codec.coding().pieces_size()) {
      later_mark_ = {codec.OfPiece(mark)};
    }
    later_others_ = Complement(later_mark_, codec.whole());
  }

  void Restrict(int32_t column, PartialRow row, Allowed& allowed) const override {
    if (column == earlier_) return;
    allowed.Intersect(row[earlier_].piece == earlier_mark_ ? later_others_ : later_mark_);
  }

 private:
  int32_t earlier_;
  int32_t earlier_mark_;
  Stretches later_mark_;
  Stretches later_others_;
};

}  // namespace

std::unique_ptr<Fact> MakeNesting(const FactParts& parts) {
  return std::make_unique<Nesting>(parts);
}

}  // namespace tabgen
