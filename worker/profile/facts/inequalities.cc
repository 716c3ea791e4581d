#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>
#include <ranges>
#include <utility>

#include "absl/strings/str_cat.h"

#include "core/time_format.h"
#include "worker/profile/facts/searches.h"
#include "worker/profile/number_scale.h"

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

// The numbers of `a` and `b` are on one scale.
std::optional<v1::Fact> InequalityOf(const ColumnView& a, const ColumnView& b,
                                     std::span<const int64_t> trial_rows, double required,
                                     WorkMeter& meter) {
  meter.Spend(kTrialRows);
  const Comparison trial = Compare(a, b, trial_rows);
  if (static_cast<double>(trial.above) > 2 * kMostExceptions * static_cast<double>(trial.rows)) {
    return std::nullopt;
  }
  meter.Spend(a.rows() + std::ssize(a.number_codes()) + std::ssize(b.number_codes()));
  const Comparison all = Compare(a, b, std::views::iota(int64_t{0}, a.rows()));
  const double expected = static_cast<double>(all.rows) * ChanceOfAbove(a, b);
  const auto breaks = static_cast<double>(all.above);
  if (expected < required || breaks > kMostOfExpectedBreaks * (expected - required) ||
      breaks > kMostExceptions * static_cast<double>(all.rows) ||
      (all.above > 0 && IsOnlyATail(a, b, all))) {
    return std::nullopt;
  }
  const bool strict = all.equal == 0;
  v1::Fact fact = NewFact(absl::StrCat(a.name(), strict ? " < " : " <= ", b.name()), {{&a, &b}});
  fact.set_exceptions(all.above);
  fact.mutable_inequality()->set_strict(strict);
  return fact;
}

}  // namespace

std::vector<v1::Fact> FindInequalities(Columns columns, WorkMeter& meter, int64_t limit) {
  std::vector<const ColumnView*> numeric;
  std::ranges::copy_if(columns, std::back_inserter(numeric),
                       [](const ColumnView* column) { return column->number_codes().size() > 2; });
  const double required = RequiredEvidence(std::pow(numeric.size(), 2));
  const std::vector<int64_t> trial_rows = SpreadRows(columns.front()->rows(), kTrialRows);
  const auto compare = [&](const ColumnView& a, const ColumnView& b) {
    if (HaveOneScale(a.column(), b.column()))
      return InequalityOf(a, b, trial_rows, required, meter);
    // In the longer unit, so that a day equals each of its minutes.
    const bool a_is_coarser = MicrosPerUnit(a.column().time_format().unit()) >
                              MicrosPerUnit(b.column().time_format().unit());
    const ColumnView fine = a_is_coarser ? b.Rescaled(a.column()) : a.Rescaled(b.column());
    meter.Spend(4 * std::ssize(fine.counts()));
    return InequalityOf(a_is_coarser ? a : fine, a_is_coarser ? fine : b, trial_rows, required,
                        meter);
  };

  std::vector<v1::Fact> facts;
  for (const ColumnView* a : numeric) {
    for (const ColumnView* b : numeric) {
      if (a == b || meter.Reached(limit) || !AreComparable(a->column(), b->column())) continue;
      if (std::optional<v1::Fact> fact = compare(*a, *b)) facts.push_back(*std::move(fact));
    }
  }
  std::ranges::stable_sort(facts, {}, &v1::Fact::exceptions);
  return facts;
}

}  // namespace tabgen
