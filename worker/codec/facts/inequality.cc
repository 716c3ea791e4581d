// Bounds the later of two numbers by the earlier.
#include <cmath>

#include "worker/codec/facts/fact.h"
#include "worker/codec/facts/number_axis.h"
#include "worker/profile/number_scale.h"

namespace tabgen {
namespace {

class Inequality final : public Fact {
 public:
  explicit Inequality(const FactParts& parts)
      : later_is_greater_(parts.IsBefore(0, 1)),
        strict_(parts.stored.fact().inequality().strict()),
        earlier_(parts.stored.columns(later_is_greater_ ? 0 : 1)),
        earlier_column_(parts.codec(later_is_greater_ ? 0 : 1).column()),
        later_(parts, later_is_greater_ ? 1 : 0) {}

  void Restrict(int32_t column, PartialRow row, Allowed& allowed) const override {
    const double bound = row[earlier_].number;
    if (column == earlier_ || std::isnan(bound)) return;
    const Interval equal = EqualNumbers(bound, earlier_column_, later_.codec().column());
    Interval numbers = {.low_excluded = strict_, .high_excluded = strict_};
    if (later_is_greater_) {
      numbers.low = strict_ ? equal.high : equal.low;
    } else {
      numbers.high = strict_ ? equal.low : equal.high;
    }
    allowed.Intersect(later_.OrNoNumber(later_.Within({&numbers, 1}, row)));
  }

 private:
  bool later_is_greater_;
  bool strict_;
  int32_t earlier_;
  const v1::Column& earlier_column_;
  NumberAxis later_;
};

}  // namespace

std::unique_ptr<Fact> MakeInequality(const FactParts& parts) {
  return std::make_unique<Inequality>(parts);
}

}  // namespace tabgen
