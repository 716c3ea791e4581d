#include "worker/codec/row_codec.h"

#include <algorithm>
#include <utility>

#include "worker/profile/formula.h"

namespace tabgen {

RowCodec::RowCodec(v1::RowCoding coding, int32_t first_slot) : coding_(std::move(coding)) {
  for (const auto* columns : {&coding_.layout().columns(), &coding_.hidden_columns()}) {
    for (const v1::Column& column : *columns) {
      columns_.emplace_back(column, coding_.columns(static_cast<int>(columns_.size())));
    }
  }
  const auto next_slot = [&] { return first_slot + static_cast<int32_t>(slots_.size()); };
  field_of_.resize(columns_.size());
  for (const int32_t column : coding_.order()) {
    field_of_.at(column) = field_count();
    fields_.push_back({.column = column, .first_related_field = field_of_[column]});
    if (!coding_.columns(column).predicted()) continue;
    fields_.back().slot = next_slot();
    slots_.push_back(&columns_[column]);
  }
  for (const int32_t column : coding_.order()) {
    if (!coding_.columns(column).has_list()) continue;
    const RowCodec& items = lists_.emplace_back(column, columns_[column], next_slot()).items();
    slots_.insert(slots_.end(), items.slots().begin(), items.slots().end());
  }
  for (const v1::StoredFact& fact : coding_.facts()) {
    int32_t first_field = field_count();
    for (const int32_t column : fact.columns()) {
      first_field = std::min(first_field, field_of_.at(column));
    }
    for (const int32_t column : fact.columns()) {
      Field& field = fields_[field_of_[column]];
      field.facts.push_back(static_cast<int32_t>(facts_.size()));
      field.first_related_field = std::min(field.first_related_field, first_field);
    }
    facts_.push_back(MakeFact({fact, *this}));
  }
}

double RowCodec::Computed(int32_t column, PartialRow row) const {
  for (const int32_t index : fields_[field_of_[column]].facts) {
    const v1::StoredFact& stored = coding_.facts(index);
    const int terms = stored.columns_size() - 1;
    if (!stored.fact().has_formula() || stored.columns(terms) != column) continue;
    const auto operand = [&](int i) {
      return Operand{columns_[stored.columns(i)].column(), row[stored.columns(i)].number};
    };
    return Evaluate(stored.fact().formula(), terms, operand, columns_[column].column());
  }
  return 0;
}

std::optional<DeadEnd> RowCodec::FindAllowed(int32_t field, PartialRow row, Allowed& allowed,
                                             const Fact* ignored) const {
  const int32_t column = fields_[field].column;
  allowed.Reset(columns_[column].drawable());
  for (const int32_t fact : fields_[field].facts) {
    const v1::StoredFact& stored = coding_.facts(fact);
    const bool is_waived =
        stored.has_exception_column() && row[stored.exception_column()].piece == 1;
    if (is_waived || facts_[fact].get() == ignored) continue;
    facts_[fact]->Restrict(column, row, allowed);
    if (allowed.stretches().empty()) {
      return DeadEnd{stored.fact().name(), fields_[field].first_related_field};
    }
  }
  return std::nullopt;
}

void RowCodec::SetCell(int32_t field, Cell drawn, std::span<Cell> row) const {
  const int32_t column = fields_[field].column;
  for (const int32_t fact : fields_[field].facts) facts_[fact]->Complete(column, row, drawn);
  row[column] = drawn;
}

}  // namespace tabgen
