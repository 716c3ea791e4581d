#include <algorithm>
#include <cmath>
#include <iterator>
#include <ranges>

#include "absl/strings/str_cat.h"

#include "worker/profile/facts/searches.h"

namespace tabgen {
namespace {

constexpr int64_t kTrialRows = 512;
constexpr double kMostExceptions = 0.05;
// Of the breaks that independent columns would have.
constexpr double kMostOfExpectedBreaks = 0.1;
constexpr int64_t kLeastDropAtBound = 8;

struct Comparison {
  int64_t rows = 0;
  int64_t above = 0;
  int64_t equal = 0;
};

template <typename Rows>
Comparison Compare(const ColumnView& a, const ColumnView& b, const Rows& rows) {
  Comparison result;
  for (const int64_t row : rows) {
    result.rows += !std::isunordered(a.number(row), b.number(row));
    result.above += a.number(row) > b.number(row);
    result.equal += a.number(row) == b.number(row);
  }
  return result;
}

// The chance that a number of `a` is above one of `b` from another row.
double ChanceOfAbove(const ColumnView& a, const ColumnView& b) {
  double pairs = 0;
  double a_rows = 0;
  double b_rows = 0;
  auto below = b.number_codes().begin();
  for (const int32_t code : a.number_codes()) {
    for (; below != b.number_codes().end() && b.NumberOfCode(*below) < a.NumberOfCode(code);
         ++below) {
      b_rows += static_cast<double>(b.counts()[*below]);
    }
    pairs += static_cast<double>(a.counts()[code]) * b_rows;
    a_rows += static_cast<double>(a.counts()[code]);
  }
  for (; below != b.number_codes().end(); ++below)
    b_rows += static_cast<double>(b.counts()[*below]);
  return pairs / (a_rows * b_rows);
}

// Whether the breaks are just the tail of the difference's distribution, and no rule's exceptions:
// there are then about as many rows close above the bound as close below it.
bool IsOnlyATail(const ColumnView& a, const ColumnView& b, const Comparison& all) {
  std::vector<double> excesses;
  for (int64_t row = 0; row < a.rows(); ++row) {
    if (a.number(row) > b.number(row)) excesses.push_back(a.number(row) - b.number(row));
  }
  const auto middle = excesses.begin() + std::ssize(excesses) / 2;
  std::ranges::nth_element(excesses, middle);
  int64_t just_below = 0;
  for (int64_t row = 0; row < a.rows(); ++row) {
    const double margin = b.number(row) - a.number(row);
    just_below += margin >= 0 && margin <= *middle;
  }
  return just_below < kLeastDropAtBound * all.above;
}

}  // namespace

std::vector<v1::Fact> FindInequalities(Columns columns, WorkMeter& meter, int64_t limit) {
  std::vector<const ColumnView*> numeric;
  std::ranges::copy_if(columns, std::back_inserter(numeric),
                       [](const ColumnView* column) { return column->number_codes().size() > 2; });
  const double required = RequiredEvidence(std::pow(numeric.size(), 2));
  const int64_t rows = columns.front()->rows();
  const std::vector<int64_t> trial_rows = SpreadRows(rows, kTrialRows);

  std::vector<v1::Fact> facts;
  for (const ColumnView* a : numeric) {
    for (const ColumnView* b : numeric) {
      if (a == b || meter.Reached(limit)) continue;
      meter.Spend(kTrialRows);
      const Comparison trial = Compare(*a, *b, trial_rows);
      if (static_cast<double>(trial.above) >
          2 * kMostExceptions * static_cast<double>(trial.rows)) {
        continue;
      }
      meter.Spend(rows + std::ssize(a->number_codes()) + std::ssize(b->number_codes()));
      const Comparison all = Compare(*a, *b, std::views::iota(int64_t{0}, rows));
      const double expected = static_cast<double>(all.rows) * ChanceOfAbove(*a, *b);
      const auto breaks = static_cast<double>(all.above);
      if (expected < required || breaks > kMostOfExpectedBreaks * (expected - required) ||
          breaks > kMostExceptions * static_cast<double>(all.rows) ||
          (all.above > 0 && IsOnlyATail(*a, *b, all))) {
        continue;
      }
      const bool strict = all.equal == 0;
      v1::Fact& fact = facts.emplace_back(
          NewFact(absl::StrCat(a->name(), strict ? " < " : " <= ", b->name()), {{a, b}}));
      fact.set_exceptions(all.above);
      fact.mutable_inequality()->set_strict(strict);
    }
  }
  std::ranges::stable_sort(facts, {}, &v1::Fact::exceptions);
  return facts;
}

}  // namespace tabgen
