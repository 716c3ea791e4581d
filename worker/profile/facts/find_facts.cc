#include "worker/profile/facts/find_facts.h"

#include <string>
#include <utility>

#include "absl/strings/str_cat.h"

#include "core/quoted.h"
#include "core/status_macros.h"
#include "worker/profile/facts/searches.h"
#include "worker/profile/facts/selection.h"

namespace tabgen {
namespace {

constexpr int64_t kBudgetPerSearch = 100'000'000;

void AddNestings(v1::Profile& profile) {
  for (const v1::Column& column : profile.layout().columns()) {
    const std::string& object = column.storage().parent();
    if (object.empty()) continue;
    v1::Fact& fact = *profile.add_facts();
    fact.set_name(absl::StrCat(column.name(), " in ", object));
    fact.add_columns(object);
    fact.add_columns(column.name());
    fact.set_enforced(true);
    fact.mutable_nesting();
  }
}

}  // namespace

absl::Status AddFacts(const Table& table, const v1::TableSpec& spec, WorkMeter& meter,
                      v1::Profile& profile) {
  std::vector<ColumnView> views;
  views.reserve(table.columns.size());
  std::vector<const ColumnView*> columns;
  for (int i = 0; i < std::ssize(table.columns); ++i) {
    columns.push_back(&views.emplace_back(table.columns[i], profile.layout().columns(i)));
    meter.Spend(table.row_count());
  }
  AddNestings(profile);
  Selection selection(spec, profile);
  // Formulas and gaps come first, since they fix columns, which bears on all other facts.
  for (const auto search : {FindFormulas, FindGaps, FindSupports, FindBands, FindInequalities,
                            FindImplications, FindCalendars}) {
    const int64_t budget = kBudgetPerSearch + 4 * table.row_count() * std::ssize(columns);
    for (v1::Fact& fact : search(columns, meter, meter.spent() + budget)) {
      selection.Offer(std::move(fact));
    }
    RETURN_IF_ERROR(meter.status());
  }
  if (selection.unknown_names().empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("there is no fact ", Quoted(*selection.unknown_names().begin()),
                   " to turn off; `profile` lists the table's facts"));
}

}  // namespace tabgen
