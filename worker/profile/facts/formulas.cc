#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <optional>
#include <ranges>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"

#include "worker/profile/facts/searches.h"
#include "worker/profile/formula.h"

namespace tabgen {
namespace {

// Every candidate is tried on a few rows, and those that pass on more.
constexpr size_t kProbeRows = 16;
constexpr int64_t kTrialRows = 1000;
constexpr int64_t kLeastRows = 20;
constexpr size_t kLeastValues = 4;
constexpr size_t kMostTerms = 12;
constexpr size_t kMostCandidates = 2000;
// A formula is nearly exact if its remainder is usually below this share of each term's spread.
constexpr double kMostRemainder = 0.05;
// What rounding a factor to six digits can cost.
constexpr double kFactorError = 1e-4;

using Probe = std::array<double, kProbeRows>;

struct Term {
  const ColumnView* column = nullptr;
  // The mean distance from the median.
  double spread = 0;
  Probe probe = {};
};

struct Candidate {
  // The terms, and then the result.
  std::vector<const Term*> terms;
  v1::Formula formula;
};

double Quantile(std::vector<double> values, double share) {
  const auto at = values.begin() + static_cast<int64_t>(share * static_cast<double>(values.size()));
  std::ranges::nth_element(values, at);
  return *at;
}

double Spread(const std::vector<double>& values) {
  const double median = Quantile(values, 0.5);
  double sum = 0;
  for (const double value : values) sum += std::abs(value - median);
  return sum / static_cast<double>(values.size());
}

// `value(row)` for the rows of a trial in which it is finite.
template <typename Value>
std::vector<double> OnTrialRows(const ColumnView& any, Value value) {
  std::vector<double> values;
  for (const int64_t row : SpreadRows(any.rows(), kTrialRows)) {
    if (const double number = value(row); std::isfinite(number)) values.push_back(number);
  }
  return values;
}

std::vector<Term> TermsOf(Columns columns) {
  std::vector<Term> terms;
  for (const ColumnView* column : columns) {
    const auto numbers = OnTrialRows(*column, [&](int64_t row) { return column->number(row); });
    if (column->number_codes().size() < kLeastValues || std::ssize(numbers) < kLeastRows) continue;
    Term& term = terms.emplace_back(column, Spread(numbers));
    std::ranges::transform(SpreadRows(column->rows(), kProbeRows), term.probe.begin(),
                           [&](int64_t row) { return column->number(row); });
  }
  return terms;
}

// Whether most of the probe's rows that can be told are within `tolerance` of 0.
bool MostlyNearZero(const Probe& values, double tolerance) {
  int near = 0;
  int far = 0;
  for (const double value : values) {
    near += std::abs(value) <= tolerance;
    far += std::abs(value) > tolerance;
  }
  return near > far;
}

// Adds each way to extend `chosen`, whose signed sum is `sum`, to `size` terms that sum to about 0.
void AddSums(std::span<const Term> rest, size_t size,
             std::vector<std::pair<int, const Term*>>& chosen, const Probe& sum,
             std::vector<Candidate>& candidates) {
  if (chosen.size() == size) {
    const auto spread = [](const auto& entry) { return entry.second->spread; };
    if (!MostlyNearZero(sum, kMostRemainder * spread(std::ranges::min(chosen, {}, spread)))) return;
    // The total is the term that varies most, or one as good that stands later in the file.
    const double widest = spread(std::ranges::max(chosen, {}, spread));
    const auto total = *std::find_if(chosen.rbegin(), chosen.rend(), [&](const auto& entry) {
      return spread(entry) > 0.7 * widest;
    });
    Candidate& candidate = candidates.emplace_back();
    for (const auto& [sign, term] : chosen) {
      if (term == total.second) continue;
      candidate.terms.push_back(term);
      candidate.formula.add_signs(-sign * total.first);
    }
    candidate.terms.push_back(total.second);
    return;
  }
  for (size_t i = 0; i + size - chosen.size() <= rest.size(); ++i) {
    for (const int sign : {1, -1}) {
      if (chosen.empty() && sign < 0) continue;
      Probe next;
      for (size_t row = 0; row < kProbeRows; ++row)
        next[row] = sum[row] + sign * rest[i].probe[row];
      chosen.emplace_back(sign, &rest[i]);
      AddSums(rest.subspan(i + 1), size, chosen, next, candidates);
      chosen.pop_back();
    }
  }
}

// Adds result = factor * a * b if it may hold. `b` is null for a plain multiple of `a`.
void AddProduct(const Term& a, const Term* b, const Term& result,
                std::vector<Candidate>& candidates) {
  const auto product = [&](int64_t row) {
    return a.column->number(row) * (b != nullptr ? b->column->number(row) : 1);
  };
  Probe products = a.probe;
  std::vector<double> ratios;
  for (size_t i = 0; i < kProbeRows; ++i) {
    if (b != nullptr) products[i] *= b->probe[i];
    if (std::isfinite(result.probe[i] / products[i]))
      ratios.push_back(result.probe[i] / products[i]);
  }
  if (ratios.empty()) return;
  const double guess = Quantile(std::move(ratios), 0.5);
  for (size_t i = 0; i < kProbeRows; ++i) products[i] = result.probe[i] - guess * products[i];
  if (guess == 0 || !MostlyNearZero(products, kMostRemainder * result.spread)) return;

  ratios = OnTrialRows(*a.column,
                       [&](int64_t row) { return result.column->number(row) / product(row); });
  if (std::ssize(ratios) < kLeastRows) return;
  Candidate& candidate = candidates.emplace_back();
  candidate.terms = b != nullptr ? std::vector{&a, b, &result} : std::vector{&a, &result};
  candidate.formula.set_factor(std::stod(std::format("{:.6g}", Quantile(std::move(ratios), 0.5))));
}

// The usual size of the remainder, as a share of the least that a term contributes.
std::optional<double> RelativeRemainder(const Candidate& candidate) {
  const ColumnView& result = *candidate.terms.back()->column;
  const int count = static_cast<int>(candidate.terms.size()) - 1;
  // The formula, with the term `swapped` taken from a row far away.
  const auto miss = [&](int64_t row, int swapped) {
    double missing = 0;  // Becomes NaN if a term is no number.
    const auto term = [&](int i) {
      const double number = candidate.terms[i]->column->number(
          i == swapped ? (row + result.rows() / 2 + 1) % result.rows() : row);
      missing += 0 * number;
      return number;
    };
    const double value = Evaluate(candidate.formula, count, term, result.column().number_format());
    return std::abs(result.number(row) - value) + missing;
  };
  const auto usual_miss = [&](int swapped) {
    auto misses = OnTrialRows(result, [&](int64_t row) { return miss(row, swapped); });
    return std::ssize(misses) < kLeastRows ? NAN : Quantile(std::move(misses), 0.9);
  };
  const double remainder = usual_miss(-1);
  // Two columns that are only roughly in proportion are just correlated.
  const double last_digit = std::pow(10, -result.column().number_format().max_decimals());
  if (count == 1 && remainder > 1.5 * last_digit && remainder > kFactorError * usual_miss(0))
    return std::nullopt;
  double worst = 0;
  for (int i = 0; i < count; ++i) {
    const double share = remainder / usual_miss(i);
    if (!(share <= kMostRemainder)) return std::nullopt;
    worst = std::max(worst, share);
  }
  return worst;
}

v1::Fact ToFact(const Candidate& candidate) {
  const v1::Formula& formula = candidate.formula;
  std::string name = absl::StrCat(candidate.terms.back()->column->name(), " = ");
  if (formula.signs().empty() && formula.factor() != 1)
    absl::StrAppend(&name, formula.factor(), " * ");
  std::vector<const ColumnView*> columns;
  for (int i = 0; const Term* term : candidate.terms) {
    columns.push_back(term->column);
    if (term == candidate.terms.back()) break;
    if (formula.signs().empty()) {
      absl::StrAppend(&name, i > 0 ? " * " : "");
    } else if (i > 0 || formula.signs(i) < 0) {
      absl::StrAppend(&name, formula.signs(i) < 0 ? " - " : " + ");
    }
    absl::StrAppend(&name, term->column->name());
    ++i;
  }
  v1::Fact fact = NewFact(name, columns);
  *fact.mutable_formula() = formula;
  const ColumnView& result = *columns.back();
  for (int64_t row = 0; row < result.rows(); ++row) {
    const double value = Evaluate(
        formula, static_cast<int>(columns.size()) - 1,
        [&](int i) { return columns[i]->number(row); }, result.column().number_format());
    fact.set_exceptions(fact.exceptions() +
                        (std::abs(result.number(row) - value) > 1e-12 * std::abs(value)));
  }
  return fact;
}

}  // namespace

std::vector<v1::Fact> FindFormulas(Columns columns, WorkMeter& meter, int64_t limit) {
  const std::vector<Term> terms = TermsOf(columns);
  std::vector<Candidate> candidates;
  // Multiples and products, on half the budget.
  const int64_t half_limit = (meter.spent() + limit) / 2;
  for (const Term& result : terms | std::views::reverse) {
    for (auto a = terms.begin(); a != terms.end() && !meter.Reached(half_limit); ++a) {
      if (&*a < &result) AddProduct(*a, nullptr, result, candidates);
      for (auto b = a + 1; b != terms.end(); ++b) {
        if (&*a != &result && &*b != &result) AddProduct(*a, &*b, result, candidates);
      }
      meter.Spend(4 * kProbeRows * terms.size());
    }
  }
  // Sums, of as many terms as the budget covers.
  double ways = static_cast<double>(terms.size()) * (static_cast<double>(terms.size()) - 1);
  for (size_t size = 3; size <= std::min(kMostTerms, terms.size()); ++size) {
    ways *= 2 * static_cast<double>(terms.size() - size + 1) / static_cast<double>(size);
    if (static_cast<double>(meter.spent()) + ways * kProbeRows > static_cast<double>(limit)) break;
    meter.Spend(static_cast<int64_t>(ways) * kProbeRows);
    std::vector<std::pair<int, const Term*>> chosen;
    AddSums(terms, size, chosen, {}, candidates);
  }

  std::vector<std::tuple<double, size_t, size_t>> ranking;
  for (size_t i = 0; i < candidates.size() && i < kMostCandidates; ++i) {
    meter.Spend(kTrialRows * std::ssize(candidates[i].terms));
    if (const auto remainder = RelativeRemainder(candidates[i])) {
      ranking.emplace_back(*remainder, candidates[i].terms.size(), i);
    }
  }
  std::ranges::sort(ranking);
  std::vector<v1::Fact> facts;
  for (const auto& [remainder, size, i] : ranking | std::views::take(terms.size() * 4)) {
    facts.push_back(ToFact(candidates[i]));
  }
  return facts;
}

}  // namespace tabgen
