#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"

#include "core/cell_format.h"
#include "worker/profile/facts/searches.h"
#include "worker/profile/privacy/protect.h"

namespace tabgen {
namespace {

constexpr int64_t kLeastRows = 10;
constexpr size_t kMostRulesPerColumn = 256;
// A numeric column with no more values than this is a set of codes.
constexpr size_t kMostCodes = 12;
constexpr double kMostExceptions = 0.01;
// Of the breaks that independent columns would have.
constexpr double kMostOfExpectedBreaks = 0.02;

// Some of a column's rows.
struct Condition {
  int32_t code = 0;
  bool negated = false;
  std::vector<int64_t> rows;
};

// Whether a number stands for "none" or "as usual" more than for a quantity.
bool IsMarker(const ColumnView& column, int32_t code) {
  return column.NumberOfCode(code) == 0 || 4 * column.counts()[code] > column.rows();
}

// That a cell is unreached follows from its object's, and a withheld mark must not be shown.
bool MayBeNamed(const ColumnView& column, int32_t code) {
  const std::string& text = column.cells().values[code];
  return text != kUnreachedCell && !IsWithheld(text);
}

// Labels and markers, but not the other numbers: what holds for one age and not the next is a
// tendency, which is the model's to learn. A missing cell or a marker also counts by its absence.
std::vector<Condition> ConditionsOn(const ColumnView& column) {
  const std::vector<int64_t>& counts = column.counts();
  std::vector<Condition> conditions;
  std::vector<int64_t> condition_of(counts.size(), -1);
  for (int32_t code = 0; code < std::ssize(counts) && conditions.size() < kMostRulesPerColumn;
       ++code) {
    const bool is_quantity = !std::isnan(column.NumberOfCode(code)) && counts.size() > kMostCodes;
    const bool is_marker = IsMissing(column.cells().values[code], column.column()) ||
                           (is_quantity && IsMarker(column, code));
    if (counts[code] < kLeastRows || (is_quantity && !is_marker) || !MayBeNamed(column, code)) {
      continue;
    }
    condition_of[code] = std::ssize(conditions);
    conditions.push_back({.code = code});
    if (is_marker && counts.size() > 2) conditions.push_back({.code = code, .negated = true});
  }
  for (int64_t row = 0; row < column.rows(); ++row) {
    if (const int64_t i = condition_of[column.code(row)]; i >= 0) conditions[i].rows.push_back(row);
  }
  for (Condition& condition : conditions) {
    for (int64_t row = 0; condition.negated && row < column.rows(); ++row) {
      if (column.code(row) != condition.code) condition.rows.push_back(row);
    }
  }
  std::erase_if(conditions, [](const Condition& c) { return std::ssize(c.rows) < kLeastRows; });
  return conditions;
}

struct Consequence {
  int32_t code = 0;
  int64_t exceptions = 0;
  double evidence = 0;
};

// The value that `column` has in all, or nearly all, of `rows`.
std::optional<Consequence> ConsequenceIn(const ColumnView& column, std::span<const int64_t> rows,
                                         WorkMeter& meter) {
  // The majority of three, which an exception cannot mislead.
  const int32_t first = column.code(rows.front());
  const int32_t last = column.code(rows.back());
  Consequence found = {.code = first == last ? first : column.code(rows[rows.size() / 2])};
  if (!MayBeNamed(column, found.code)) return std::nullopt;
  const auto count = static_cast<double>(rows.size());
  const auto total = static_cast<double>(column.rows());
  const auto with_code = static_cast<double>(column.counts()[found.code]);
  const double most_exceptions =
      count * std::min(kMostExceptions, kMostOfExpectedBreaks * (1 - with_code / total));
  for (const int64_t row : rows) {
    meter.Spend(1);
    found.exceptions += column.code(row) != found.code;
    if (static_cast<double>(found.exceptions) > most_exceptions) return std::nullopt;
  }
  // The chance that as many rows, picked at random, would do as well.
  const auto log_choose = [](double n, double k) {
    return std::lgamma(n + 1) - std::lgamma(k + 1) - std::lgamma(n - k + 1);
  };
  const auto breaks = static_cast<double>(found.exceptions);
  found.evidence = log_choose(total, count) - log_choose(with_code, count - breaks) -
                   log_choose(total - with_code, breaks);
  return found;
}

}  // namespace

std::vector<v1::Fact> FindImplications(Columns columns, WorkMeter& meter, int64_t limit) {
  std::vector<std::pair<double, v1::Fact>> weighed;
  for (const ColumnView* a : columns) {
    if (meter.Reached(limit)) break;
    meter.Spend(a->rows());
    const std::vector<Condition> conditions = ConditionsOn(*a);
    const double required =
        RequiredEvidence(static_cast<double>(conditions.size()) * std::pow(columns.size(), 2));
    for (const ColumnView* b : columns) {
      if (a == b || meter.Reached(limit)) continue;
      v1::Fact fact = NewFact(absl::StrCat(a->name(), " => ", b->name()), {{a, b}});
      double evidence = 0;
      for (const Condition& condition : conditions) {
        const auto consequence = ConsequenceIn(*b, condition.rows, meter);
        if (!consequence || consequence->evidence < required) continue;
        v1::Implication::Rule& rule = *fact.mutable_implication()->add_rules();
        rule.set_condition(a->cells().values[condition.code]);
        rule.set_negated(condition.negated);
        rule.set_consequence(b->cells().values[consequence->code]);
        fact.set_exceptions(fact.exceptions() + consequence->exceptions);
        evidence += consequence->evidence;
      }
      if (fact.has_implication()) weighed.emplace_back(evidence, std::move(fact));
    }
  }
  std::ranges::stable_sort(weighed, std::greater(), [](const auto& entry) { return entry.first; });
  std::vector<v1::Fact> facts;
  facts.reserve(weighed.size());
  for (auto& [evidence, fact] : weighed) facts.push_back(std::move(fact));
  return facts;
}

}  // namespace tabgen
