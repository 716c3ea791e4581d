#include "worker/profile/checks/paired_tables.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

#include "core/quoted.h"
#include "worker/profile/declared/values.h"

namespace tabgen {

PairedColumn::PairedColumn(const v1::Column& column, const TextColumn& real,
                           const TextColumn& checked)
    : real_(real, column),
      checked_(&checked == &real ? real_ : ColumnView(checked, column)),
      real_ids_(NumberValues(real)),
      checked_ids_(&checked == &real ? real_ids_ : NumberValues(checked)) {}

std::vector<int32_t> PairedColumn::NumberValues(const TextColumn& cells) {
  std::vector<int32_t> ids;
  ids.reserve(cells.values.size());
  for (const std::string& text : cells.values) {
    ids.push_back(id_of_key_.emplace(ValueKey(text, column()), id_of_key_.size()).first->second);
  }
  return ids;
}

int32_t PairedColumn::IdOfText(std::string_view text) const {
  const auto found = id_of_key_.find(ValueKey(text, column()));
  return found == id_of_key_.end() ? kNoId : found->second;
}

absl::StatusOr<std::vector<const PairedColumn*>> PairedTables::Find(
    const std::vector<std::string>& names) {
  std::vector<const PairedColumn*> found;
  for (const std::string& name : names) {
    const auto real = std::ranges::find(real_.columns, name, &TextColumn::name);
    const auto checked = std::ranges::find(checked_.columns, name, &TextColumn::name);
    if (real == real_.columns.end() || checked == checked_.columns.end()) {
      return absl::InvalidArgumentError(
          absl::StrCat("a table lacks the column ", Quoted(name), ", which a rule is about"));
    }
    const v1::Column& column = *std::ranges::find(layout_.columns(), name, &v1::Column::name);
    found.push_back(&columns_.try_emplace(name, column, *real, *checked).first->second);
  }
  return found;
}

}  // namespace tabgen
