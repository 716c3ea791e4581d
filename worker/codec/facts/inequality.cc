// Bounds the later of two numbers by the earlier.
#include <array>
#include <cmath>

#include "worker/codec/facts/fact.h"

namespace tabgen {
namespace {

class Inequality final : public Fact {
 public:
  explicit Inequality(const FactParts& parts)
      : later_is_greater_(parts.IsBefore(0, 1)),
        strict_(parts.stored.fact().inequality().strict()),
        earlier_(parts.stored.columns(later_is_greater_ ? 0 : 1)),
        later_(parts.codec(later_is_greater_ ? 1 : 0)) {}

  void Restrict(int32_t column, PartialRow row, Allowed& allowed) const override {
    const double bound = row[earlier_].number;
    if (column == earlier_ || std::isnan(bound)) return;
    const Stretch equal = later_.Between(bound, bound);
    const Stretch labels = later_.labels();
    if (later_is_greater_) {
      allowed.Intersect(std::array{Stretch{strict_ ? equal.end : equal.begin, labels.end}});
    } else {
      allowed.Intersect(std::array{Stretch{0, strict_ ? equal.begin : equal.end}, labels});
    }
  }

 private:
  bool later_is_greater_;
  bool strict_;
  int32_t earlier_;
  const ColumnCodec& later_;
};

}  // namespace

std::unique_ptr<Fact> MakeInequality(const FactParts& parts) {
  return std::make_unique<Inequality>(parts);
}

}  // namespace tabgen
