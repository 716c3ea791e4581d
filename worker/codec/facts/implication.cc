// Forces the consequence after the condition. In the other order, rules the condition out after
// any other value.
#include <vector>

#include "absl/container/flat_hash_map.h"

#include "worker/codec/facts/fact.h"

namespace tabgen {
namespace {

class Implication final : public Fact {
 public:
  explicit Implication(const FactParts& parts) {
    const int later = parts.IsBefore(0, 1) ? 1 : 0;
    earlier_ = parts.stored.columns(1 - later);
    // Either way round, a rule reads: after a value, or any other, comes a value, or any other.
    struct Rule {
      int32_t trigger;
      bool on_others;
      Stretches values;
    };
    std::vector<Rule> rules;
    for (const auto& rule : parts.stored.fact().implication().rules()) {
      const int32_t condition = parts.codec(0).PieceOfText(rule.condition());
      const int32_t consequence = parts.codec(1).PieceOfText(rule.consequence());
      const ColumnCodec& codec = parts.codec(later);
      const Stretch value = codec.OfPiece(later == 1 ? consequence : condition);
      const Stretches others = Unite({{0, value.begin}, {value.end, codec.whole().end}});
      rules.push_back(later == 1
                          ? Rule{condition, rule.negated(), {value}}
                          : Rule{consequence, true, rule.negated() ? Stretches{value} : others});
    }

    const auto values_after = [&](int32_t piece) {
      Allowed allowed;
      allowed.Reset(parts.codec(later).whole());
      for (const Rule& rule : rules) {
        if ((piece == rule.trigger) != rule.on_others) allowed.Intersect(rule.values);
      }
      return Stretches(allowed.stretches().begin(), allowed.stretches().end());
    };
    after_others_ = values_after(/*piece=*/-1);
    for (const Rule& rule : rules)
      after_piece_.try_emplace(rule.trigger, values_after(rule.trigger));
  }

  void Restrict(int32_t column, PartialRow row, Allowed& allowed) const override {
    if (column == earlier_) return;
    const auto found = after_piece_.find(row[earlier_].piece);
    allowed.Intersect(found == after_piece_.end() ? after_others_ : found->second);
  }

 private:
  int32_t earlier_;
  // What the later column may hold.
  absl::flat_hash_map<int32_t, Stretches> after_piece_;
  Stretches after_others_;
};

}  // namespace

std::unique_ptr<Fact> MakeImplication(const FactParts& parts) {
  return std::make_unique<Implication>(parts);
}

}  // namespace tabgen
