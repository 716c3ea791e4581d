#include "worker/codec/row_codec.h"

#include <algorithm>
#include <utility>

namespace tabgen {

RowCodec::RowCodec(v1::RowCoding coding)
    : coding_(std::move(coding)), facts_of_field_(coding_.order_size()) {
  for (const auto* columns : {&coding_.layout().columns(), &coding_.hidden_columns()}) {
    for (const v1::Column& column : *columns) {
      columns_.emplace_back(column, coding_.columns(static_cast<int>(columns_.size())));
    }
  }
  std::vector<int32_t> field_of(columns_.size());
  int32_t slots = 0;
  for (const int32_t column : coding_.order()) {
    field_of.at(column) = static_cast<int32_t>(fields_.size());
    first_related_field_.push_back(field_of[column]);
    fields_.push_back({column, coding_.columns(column).predicted() ? slots++ : Field::kNoSlot});
  }
  for (const v1::StoredFact& fact : coding_.facts()) {
    int32_t first_field = coding_.order_size();
    for (const int32_t column : fact.columns())
      first_field = std::min(first_field, field_of[column]);
    for (const int32_t column : fact.columns()) {
      const int32_t field = field_of[column];
      facts_of_field_[field].push_back(static_cast<int32_t>(facts_.size()));
      first_related_field_[field] = std::min(first_related_field_[field], first_field);
    }
    facts_.push_back(MakeFact({fact, columns_, field_of}));
  }
}

std::optional<DeadEnd> RowCodec::FindAllowed(int32_t field, std::span<const Cell> row,
                                             Allowed& allowed) const {
  const int32_t column = fields_[field].column;
  allowed.Reset(columns_[column].whole());
  for (const int32_t fact : facts_of_field_[field]) {
    const v1::StoredFact& stored = coding_.facts(fact);
    if (stored.has_exception_column() && row[stored.exception_column()].piece == 1) continue;
    facts_[fact]->Restrict(column, row, allowed);
    if (allowed.stretches().empty()) {
      return DeadEnd{stored.fact().name(), first_related_field_[field]};
    }
  }
  return std::nullopt;
}

void RowCodec::SetCell(int32_t field, Cell drawn, std::span<Cell> row) const {
  const int32_t column = fields_[field].column;
  for (const int32_t fact : facts_of_field_[field]) facts_[fact]->Complete(column, row, drawn);
  row[column] = drawn;
}

}  // namespace tabgen
