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
  // Only for when a better way round does not fit with the other facts.
  bool is_second_choice = false;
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

// Whether most of `values` are within `tolerance` of 0. Rows whose terms, of total `sizes`, are
// missing or all 0 say nothing.
bool MostlyNearZero(const Probe& values, const Probe& sizes, double tolerance) {
  int balance = 0;
  for (size_t row = 0; row < kProbeRows; ++row) {
    if (sizes[row] > 0) balance += std::abs(values[row]) <= tolerance ? 1 : -1;
  }
  return balance > 0;
}

// Some terms with their signs, and their sum and the sum of their sizes in each probe row.
struct Sum {
  std::vector<std::pair<int, const Term*>> terms;
  Probe values = {};
  Probe sizes = {};
};

// Adds a sum that is about 0, solved for each of its terms. The total comes first: the term that
// varies most, or one about as wide that stands later in the file.
void AddSolutions(const Sum& sum, std::vector<Candidate>& candidates) {
  const auto spread = [](const auto& entry) { return entry.second->spread; };
  const auto [narrowest, widest] = std::ranges::minmax(sum.terms, {}, spread);
  if (!MostlyNearZero(sum.values, sum.sizes, kMostRemainder * spread(narrowest))) return;
  const auto latest_first = sum.terms | std::views::reverse;
  const auto total = *std::ranges::find_if(
      latest_first, [&](const auto& entry) { return spread(entry) > 0.7 * spread(widest); });
  for (const auto& [result_sign, result] : latest_first) {
    if (candidates.size() >= kMostCandidates) return;
    Candidate& candidate = candidates.emplace_back();
    candidate.is_second_choice = result != total.second;
    for (const auto& [sign, term] : sum.terms) {
      if (term == result) continue;
      candidate.terms.push_back(term);
      candidate.formula.add_weights(-sign * result_sign);
    }
    candidate.terms.push_back(result);
  }
}

// Tries each way to extend `sum` to `size` terms from `rest`.
void AddSums(std::span<const Term> rest, size_t size, Sum& sum,
             std::vector<Candidate>& candidates) {
  if (sum.terms.size() == size) {
    AddSolutions(sum, candidates);
    return;
  }
  const Probe values = sum.values;
  const Probe sizes = sum.sizes;
  for (size_t i = 0; i + size - sum.terms.size() <= rest.size(); ++i) {
    for (const int sign : {1, -1}) {
      if (sum.terms.empty() && sign < 0) continue;
      for (size_t row = 0; row < kProbeRows; ++row) {
        sum.values[row] = values[row] + sign * rest[i].probe[row];
        sum.sizes[row] = sizes[row] + std::abs(rest[i].probe[row]);
      }
      sum.terms.emplace_back(sign, &rest[i]);
      AddSums(rest.subspan(i + 1), size, sum, candidates);
      sum.terms.pop_back();
    }
  }
}

// Adds result = factor * a * b if it may hold. `b` is null for a plain multiple of `a`.
void AddProduct(const Term& a, const Term* b, const Term& result,
                std::vector<Candidate>& candidates) {
  // A time in another unit is no multiple, but has a gap of zero.
  if (result.column->column().has_time_format()) return;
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
  if (ratios.empty() || candidates.size() >= kMostCandidates / 2) return;
  const double guess = Quantile(std::move(ratios), 0.5);
  Probe misses;
  Probe sizes;
  for (size_t i = 0; i < kProbeRows; ++i) {
    misses[i] = result.probe[i] - guess * products[i];
    sizes[i] = std::abs(result.probe[i]) + std::abs(products[i]);
  }
  if (guess == 0 || !MostlyNearZero(misses, sizes, kMostRemainder * result.spread)) return;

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
  // The formula's miss, with the term `swapped` taken from a row far away. It is NaN in a row that
  // says nothing: one with a cell that is no number, or with only zeros.
  const auto miss = [&](int64_t row, int swapped) {
    const auto term = [&](int i) {
      return candidate.terms[i]->column->number(
          i == swapped ? (row + result.rows() / 2 + 1) % result.rows() : row);
    };
    double size = 0;
    for (int i = 0; i <= count; ++i) size += std::abs(term(i));
    const double value = Evaluate(
        candidate.formula, count,
        [&](int i) { return Operand{candidate.terms[i]->column->column(), term(i)}; },
        result.column());
    return size > 0 ? std::abs(term(count) - value) : NAN;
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
  // The result counts too, or a sum that is too rough for one of its terms would be solved for it.
  for (int i = 0; i <= count; ++i) {
    const double share = remainder / usual_miss(i);
    if (std::isnan(share) || share > kMostRemainder) return std::nullopt;
    worst = std::max(worst, share);
  }
  return worst;
}

v1::Fact ToFact(const Candidate& candidate) {
  const v1::Formula& formula = candidate.formula;
  std::string name = absl::StrCat(candidate.terms.back()->column->name(), " = ");
  if (formula.weights().empty() && formula.factor() != 1)
    absl::StrAppend(&name, formula.factor(), " * ");
  std::vector<const ColumnView*> columns;
  for (int i = 0; const Term* term : candidate.terms) {
    columns.push_back(term->column);
    if (term == candidate.terms.back()) break;
    if (formula.weights().empty()) {
      absl::StrAppend(&name, i > 0 ? " * " : "");
    } else if (i > 0 || formula.weights(i) < 0) {
      absl::StrAppend(&name, formula.weights(i) < 0 ? " - " : " + ");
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
        [&](int i) { return Operand{columns[i]->column(), columns[i]->number(row)}; },
        result.column());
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
    Sum sum;
    AddSums(terms, size, sum, candidates);
  }

  std::vector<std::tuple<bool, double, size_t, size_t>> ranking;
  for (size_t i = 0; i < candidates.size(); ++i) {
    meter.Spend(kTrialRows * std::ssize(candidates[i].terms));
    if (const auto remainder = RelativeRemainder(candidates[i])) {
      ranking.emplace_back(candidates[i].is_second_choice, *remainder, candidates[i].terms.size(),
                           i);
    }
  }
  std::ranges::sort(ranking);
  std::vector<v1::Fact> facts;
  for (const auto& [is_second_choice, remainder, size, i] :
       ranking | std::views::take(terms.size() * 4)) {
    meter.Spend(columns.front()->rows() * static_cast<int64_t>(size));
    facts.push_back(ToFact(candidates[i]));
  }
  return facts;
}

}  // namespace tabgen
