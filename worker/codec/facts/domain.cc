// Keeps a column to its declared range or set of values. A missing cell breaks neither.
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"

#include "core/cell_format.h"
#include "worker/codec/facts/fact.h"
#include "worker/codec/facts/number_axis.h"
#include "worker/profile/declared/values.h"

namespace tabgen {
namespace {

class Domain final : public Fact {
 public:
  explicit Domain(const FactParts& parts) : axis_(parts, 0) {
    const v1::Fact& fact = parts.stored.fact();
    if (fact.has_range()) {
      numbers_ = {IntervalOf(fact.range(), axis_.codec().column()).value()};
      in_any_row_ = axis_.OrNoNumber({});
    } else {
      AllowSet(fact.allowed());
    }
    if (axis_.is_computed()) return;
    in_any_row_ = AllowedAfter({});
    numbers_.clear();
  }

  void Restrict(int32_t /*column*/, PartialRow row, Allowed& allowed) const override {
    if (numbers_.empty()) {
      allowed.Intersect(in_any_row_);
    } else {
      allowed.Intersect(AllowedAfter(row));
    }
  }

 private:
  void AllowSet(const v1::SetRule& rule) {
    const ColumnCodec& codec = axis_.codec();
    absl::flat_hash_set<std::string> labels;
    for (const std::string& value : rule.values()) {
      if (const std::optional<double> number = ParseDeclaredNumber(value, codec.column())) {
        numbers_.push_back({*number, *number});
      } else {
        labels.insert(ValueKey(value, codec.column()));
      }
    }
    for (int32_t i = 0; const v1::Piece& piece : codec.coding().pieces()) {
      const Stretch stretch = codec.OfPiece(i++);
      if (piece.has_text() && (IsMissing(piece.text(), codec.column()) ||
                               labels.contains(ValueKey(piece.text(), codec.column())))) {
        in_any_row_.push_back(stretch);
      }
    }
  }

  Stretches AllowedAfter(PartialRow row) const {
    Stretches stretches = axis_.Within(numbers_, row);
    stretches.insert(stretches.end(), in_any_row_.begin(), in_any_row_.end());
    return Unite(std::move(stretches));
  }

  NumberAxis axis_;
  // Left only for a computed column, on whose axis they move from row to row.
  std::vector<Interval> numbers_;
  Stretches in_any_row_;
};

}  // namespace

std::unique_ptr<Fact> MakeDomain(const FactParts& parts) { return std::make_unique<Domain>(parts); }

}  // namespace tabgen
