#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"

#include "core/cell_format.h"
#include "core/status_macros.h"
#include "worker/profile/checks/judges.h"
#include "worker/profile/declared/values.h"
#include "worker/profile/formula.h"
#include "worker/profile/geometry/area.h"
#include "worker/profile/geometry/region.h"
#include "worker/profile/number_scale.h"
#include "worker/profile/privacy/vocabulary.h"
#include "worker/profile/timetable.h"

namespace tabgen {
namespace {

// A product's factor has six digits.
constexpr double kProductError = 1e-5;
constexpr double kSumError = 1e-12;

// Asks `judge` only about the rows in which all of `columns` are numbers.
Judge OfNumbers(RuleColumns columns, Judge judge) {
  return [columns, judge = std::move(judge)](int64_t row) {
    const auto is_number = [&](const PairedColumn* one) { return !std::isnan(one->number(row)); };
    return std::ranges::all_of(columns, is_number) ? judge(row) : Verdict::kSaysNothing;
  };
}

Judge JudgeOf(const v1::Inequality& inequality, RuleColumns columns) {
  return OfNumbers(columns, [columns, strict = inequality.strict()](int64_t row) {
    const Interval equal =
        EqualNumbers(columns[0]->number(row), columns[0]->column(), columns[1]->column());
    const double greater = columns[1]->number(row);
    return KeptIf(strict ? greater > equal.high : greater >= equal.low);
  });
}

Judge JudgeOf(const v1::Implication& implication, RuleColumns columns) {
  struct Rule {
    int32_t condition;
    bool negated;
    int32_t consequence;
  };
  std::vector<Rule> rules;
  // A new key that equals a real one is not that key, and owes nothing to its rows.
  const auto is_invented = [&](int index, const std::string& text) {
    const v1::Column& column = columns[index]->column();
    return IsInvented(column.type()) && !IsMissing(text, column);
  };
  for (const auto& rule : implication.rules()) {
    if (is_invented(0, rule.condition()) || is_invented(1, rule.consequence())) continue;
    rules.push_back({columns[0]->IdOfText(rule.condition()), rule.negated(),
                     columns[1]->IdOfText(rule.consequence())});
  }
  if (rules.empty()) return nullptr;
  return [columns, rules = std::move(rules)](int64_t row) {
    Verdict verdict = Verdict::kSaysNothing;
    for (const Rule& rule : rules) {
      if ((columns[0]->id(row) == rule.condition) == rule.negated) continue;
      verdict = std::max(verdict, KeptIf(columns[1]->id(row) == rule.consequence));
    }
    return verdict;
  };
}

Judge JudgeOf(const v1::Bands& bands, RuleColumns columns) {
  std::vector<std::pair<Interval, int32_t>> labels;
  for (const auto& band : bands.bands()) {
    labels.emplace_back(NumbersOf(band), columns[1]->IdOfText(band.label()));
  }
  return [columns, labels = std::move(labels)](int64_t row) {
    for (const auto& [numbers, label] : labels) {
      if (numbers.Contains(columns[0]->number(row))) return KeptIf(columns[1]->id(row) == label);
    }
    return Verdict::kSaysNothing;
  };
}

Judge JudgeOf(const v1::Formula& formula, RuleColumns columns) {
  if (formula.gap()) return nullptr;
  const v1::Column& result = columns.back()->column();
  const bool is_sum = !formula.weights().empty();
  // A product may have been rounded either way.
  const double slack = (is_sum ? 0.5 : 1.5) * std::pow(10, -result.number_format().max_decimals());
  return OfNumbers(columns, [&formula, &result, columns, is_sum, slack](int64_t row) {
    const double value = Evaluate(
        formula, static_cast<int>(columns.size()) - 1,
        [&](int i) { return Operand{columns[i]->column(), columns[i]->number(row)}; }, result);
    return KeptIf(std::abs(columns.back()->number(row) - value) <=
                  std::max(slack, (is_sum ? kSumError : kProductError) * std::abs(value)));
  });
}

Judge JudgeOfSupport(RuleColumns columns, const v1::Profile& profile) {
  const PairedColumn* category = columns.size() == 3 ? columns[0] : nullptr;
  // As in sampling, the strips are cut along the coordinate that is drawn first.
  const auto [x, y] = std::ranges::minmax(
      {columns.last(2)[0], columns.last(2)[1]}, {}, [&](const PairedColumn* column) {
        return std::ranges::find(profile.order(), column->column().name());
      });
  std::vector<int32_t> groups(category != nullptr ? x->real().rows() : 0);
  for (int64_t row = 0; int32_t& group : groups) group = category->RealId(row++);
  absl::flat_hash_map<int32_t, v1::Region> regions;
  for (v1::Region& region : FitRegions(x->real(), y->real(), groups)) {
    regions[region.piece()].Swap(&region);
  }
  return OfNumbers(columns.last(2), [category, x, y, regions = std::move(regions)](int64_t row) {
    const auto found = regions.find(category != nullptr ? category->id(row) : 0);
    if (found == regions.end()) return Verdict::kSaysNothing;
    return KeptIf(Covers(found->second, {x->number(row), y->number(row)}));
  });
}

Judge JudgeOf(const v1::Calendar& calendar, RuleColumns columns, int64_t real_rows) {
  const v1::Column& column = columns[0]->column();
  if (!HasClosedTimes(calendar, real_rows - column.missing_count())) return nullptr;
  return OfNumbers(columns,
                   [columns, timetable = Timetable(calendar, column.time_format())](int64_t row) {
                     return KeptIf(timetable.PeriodOf(columns[0]->number(row)).has_value());
                   });
}

absl::StatusOr<Judge> JudgeOf(const v1::RangeRule& rule, RuleColumns columns) {
  ASSIGN_OR_RETURN(const Interval numbers, IntervalOf(rule, columns[0]->column()));
  return OfNumbers(columns, [columns, numbers](int64_t row) {
    return KeptIf(numbers.Contains(columns[0]->number(row)));
  });
}

Judge JudgeOf(const v1::SetRule& rule, const PairedColumn* column) {
  absl::flat_hash_set<int32_t> allowed;
  for (const std::string& value : rule.values()) allowed.insert(column->IdOfText(value));
  return [column, allowed = std::move(allowed)](int64_t row) {
    const std::string& text = column->text(row);
    if (text.empty() || IsMissing(text, column->column())) return Verdict::kSaysNothing;
    return KeptIf(allowed.contains(column->id(row)));
  };
}

absl::StatusOr<Judge> JudgeOf(const v1::PolygonRule& rule, RuleColumns columns) {
  ASSIGN_OR_RETURN(Areas areas, Areas::Of(rule, Areas::Axes::kLongitudeFirst));
  return OfNumbers(columns.last(2), [columns, areas = std::move(areas)](int64_t row) {
    const Area* area = areas.Find(columns.size() == 3 ? columns[0]->text(row) : "");
    if (area == nullptr) return Verdict::kSaysNothing;
    return KeptIf(area->Contains({columns.last(2)[0]->number(row), columns.back()->number(row)}));
  });
}

}  // namespace

absl::StatusOr<Judge> JudgeOfFact(const v1::Fact& fact, RuleColumns columns,
                                  const v1::Profile& profile) {
  switch (fact.kind_case()) {
    case v1::Fact::kInequality:
      return JudgeOf(fact.inequality(), columns);
    case v1::Fact::kImplication:
      return JudgeOf(fact.implication(), columns);
    case v1::Fact::kBands:
      return JudgeOf(fact.bands(), columns);
    case v1::Fact::kFormula:
      return JudgeOf(fact.formula(), columns);
    case v1::Fact::kSupport:
      return JudgeOfSupport(columns, profile);
    case v1::Fact::kCalendar:
      return JudgeOf(fact.calendar(), columns, profile.row_count());
    case v1::Fact::kRange:
      return JudgeOf(fact.range(), columns);
    case v1::Fact::kAllowed:
      return JudgeOf(fact.allowed(), columns[0]);
    case v1::Fact::kPolygon:
      return JudgeOf(fact.polygon(), columns);
    case v1::Fact::kNesting:  // No file can hold a record that breaks it.
    case v1::Fact::KIND_NOT_SET:
      break;
  }
  return Judge();
}

}  // namespace tabgen
