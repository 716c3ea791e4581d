// A time that stays near another, as an end does to its start, is best drawn as the gap between
// them. On its own scale the gap may be far shorter than a symbol.
#include <algorithm>
#include <cmath>
#include <optional>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"

#include "core/time_format.h"
#include "worker/profile/facts/searches.h"
#include "worker/profile/number_scale.h"

namespace tabgen {
namespace {

constexpr int64_t kTrialRows = 1000;
constexpr size_t kLeastRows = 15;
constexpr size_t kMostStarts = 3;
// Of the narrower column's spread.
constexpr double kMostSpread = 0.5;

// A gap from `start` to `end`.
struct Candidate {
  const ColumnView* start;
  const ColumnView* end;
  // In seconds.
  double spread;
  // Only for when the end cannot come after the start in the row.
  bool is_backwards = false;
};

// From the first decile to the last.
double Spread(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() * 9 / 10] - values[values.size() / 10];
}

// A value that many rows have, such as 9999-12-31 for "still open", says nothing about gaps.
bool IsOrdinary(const ColumnView& column, int64_t row) {
  return !std::isnan(column.number(row)) &&
         column.counts()[column.code(row)] <= std::max<int64_t>(4, column.rows() / 20);
}

std::optional<Candidate> GapBetween(const ColumnView& a, const ColumnView& b) {
  std::vector<double> a_seconds;
  std::vector<double> b_seconds;
  std::vector<double> gaps;
  int64_t b_lead = 0;
  for (const int64_t row : SpreadRows(a.rows(), kTrialRows)) {
    if (!IsOrdinary(a, row) || !IsOrdinary(b, row)) continue;
    a_seconds.push_back(ToSeconds(a.number(row), a.column().time_format()));
    b_seconds.push_back(ToSeconds(b.number(row), b.column().time_format()));
    gaps.push_back(b_seconds.back() - a_seconds.back());
    const Interval equal = EqualNumbers(a.number(row), a.column(), b.column());
    if (b.number(row) > equal.high) ++b_lead;
    if (b.number(row) < equal.low) --b_lead;
  }
  if (gaps.size() < kLeastRows) return std::nullopt;
  const double spread = Spread(std::move(gaps));
  if (spread >=
      kMostSpread * std::min(Spread(std::move(a_seconds)), Spread(std::move(b_seconds)))) {
    return std::nullopt;
  }
  return b_lead >= 0 ? Candidate{&a, &b, spread} : Candidate{&b, &a, spread};
}

// The fact's columns: the start, others that stand in where it is missing, and the end.
std::vector<const ColumnView*> ColumnsOf(const Candidate& gap, std::span<const Candidate> ranked) {
  std::vector<const ColumnView*> columns = {gap.start};
  for (const Candidate& other : ranked) {
    if (columns.back()->column().missing_count() == 0 || columns.size() == kMostStarts) break;
    if (other.end == gap.end && other.start != gap.start && !other.is_backwards) {
      columns.push_back(other.start);
    }
  }
  columns.push_back(gap.end);
  return columns;
}

}  // namespace

std::vector<v1::Fact> FindGaps(Columns columns, WorkMeter& meter, int64_t limit) {
  std::vector<Candidate> candidates;
  for (auto a = columns.begin(); a != columns.end(); ++a) {
    if (!(*a)->column().has_time_format()) continue;
    for (auto b = a + 1; b != columns.end() && !meter.Reached(limit); ++b) {
      if (!AreComparable((*a)->column(), (*b)->column())) continue;
      meter.Spend(50 * kTrialRows);
      if (const std::optional<Candidate> gap = GapBetween(**a, **b)) {
        candidates.push_back(*gap);
        candidates.push_back({gap->end, gap->start, gap->spread, /*is_backwards=*/true});
      }
    }
  }
  // The tightest first, which chains the steps of a process.
  std::ranges::stable_sort(candidates, {}, [](const Candidate& gap) {
    return std::tuple(gap.is_backwards, gap.spread);
  });
  std::vector<v1::Fact> facts;
  for (const Candidate& gap : candidates) {
    v1::Fact& fact = facts.emplace_back(
        NewFact(absl::StrCat("gap from ", gap.start->name(), " to ", gap.end->name()),
                ColumnsOf(gap, candidates)));
    fact.mutable_formula()->set_gap(true);
  }
  return facts;
}

}  // namespace tabgen
