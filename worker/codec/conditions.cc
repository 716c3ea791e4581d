#include "worker/codec/conditions.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

#include "core/cell_format.h"
#include "core/quoted.h"
#include "core/status_macros.h"
#include "worker/codec/value_finder.h"
#include "worker/profile/declared/values.h"

namespace tabgen {
namespace {

// Each stratum costs a trial sample.
constexpr size_t kMostStrata = 256;
// Finding out whether the facts allow a value takes a pass over their combinations.
constexpr int32_t kMostValuesTried = 4096;
// Lets three shares of 0.333 pass as a whole.
constexpr double kShareSlack = 0.005;

template <typename... Parts>
absl::Status Refusal(const ColumnCodec& codec, const Parts&... parts) {
  return absl::InvalidArgumentError(
      absl::StrCat("column ", Quoted(codec.column().name()), " ", parts...));
}

absl::StatusOr<int32_t> FindColumn(const RowCodec& codec, const std::string& name) {
  const auto& columns = codec.coding().layout().columns();
  const auto found = std::ranges::find(columns, name, &v1::Column::name);
  if (found != columns.end()) return found - columns.begin();
  return absl::InvalidArgumentError(
      absl::StrCat("the model has no column ", Quoted(name),
                   " outside arrays; `models show` lists its columns"));
}

// An absent value and a protected one get the same answer, or the answer would tell them apart.
absl::StatusOr<ValueSet> FindValue(const ColumnCodec& codec, const ValueFinder& finder,
                                   const std::string& text) {
  if (std::optional<ValueSet> value = finder.Equal(text)) return *std::move(value);
  if (finder.IsMissing(text)) return Refusal(codec, "is never missing");
  if (!finder.shows_values()) {
    return Refusal(codec, "is made anew for each row, so a condition can only say whether it is ",
                   "missing");
  }
  return Refusal(codec, "never holds ", Quoted(text),
                 ": the training data does not have that value, or it is protected because too few "
                 "rows do. Check its spelling, or train with the column marked public");
}

absl::StatusOr<ValueSet> FindRange(const ColumnCodec& codec, const ValueFinder& finder,
                                   const v1::Condition& condition) {
  if (!IsNumeric(codec.column()) || !finder.shows_values()) {
    return Refusal(codec, "holds no numbers or dates, so it has no ranges; list the values");
  }
  ASSIGN_OR_RETURN(const Interval interval, IntervalOf(condition, codec.column()));
  return finder.Within(interval);
}

void Include(const ValueSet& more, ValueSet& into) {
  into.stretches.insert(into.stretches.end(), more.stretches.begin(), more.stretches.end());
  into.numbers.insert(into.numbers.end(), more.numbers.begin(), more.numbers.end());
}

absl::StatusOr<ValueSet> FindValues(const ColumnCodec& codec, const v1::Condition& condition) {
  const ValueFinder finder(codec);
  ValueSet values;
  if (condition.has_low() || condition.has_high()) {
    ASSIGN_OR_RETURN(values, FindRange(codec, finder, condition));
  } else if (condition.values().empty()) {
    return Refusal(codec, "has a condition with neither values nor bounds");
  }
  for (const std::string& text : condition.values()) {
    if (condition.negated() && finder.IsMissing(text)) {
      Include(finder.missing(), values);
      continue;
    }
    ASSIGN_OR_RETURN(const ValueSet value, FindValue(codec, finder, text));
    Include(value, values);
  }
  values.negated = condition.negated();
  return values;
}

using Shares = std::vector<std::pair<ValueSet, double>>;

// The same share for each value of `column` that is not missing, and that the facts allow beside
// `common`: a region leaves only its own cities.
absl::StatusOr<Shares> EvenShares(const ColumnCodec& codec, int32_t column,
                                  const Evidence& common) {
  const ValueFinder finder(codec);
  const Allowed possible = common.Possible(column);
  Shares shares;
  for (int32_t i = 0, tried = 0; i < codec.coding().pieces_size(); ++i) {
    const v1::Piece& piece = codec.coding().pieces(i);
    if (!possible.Overlaps(codec.OfPiece(i))) continue;
    if (piece.has_text() && finder.IsMissing(piece.text())) continue;
    const ValueSet value = {.stretches = {codec.OfPiece(i)}};
    Evidence narrowed = common;
    narrowed.Require(column, value);
    const bool is_too_many = ++tried > kMostValuesTried;
    if (!is_too_many && narrowed.Propagate()) continue;
    if (is_too_many || !piece.has_text() || !finder.shows_values() ||
        shares.size() == kMostStrata) {
      return Refusal(codec, "has too many values to give each the same share; name some of them");
    }
    shares.emplace_back(value, 0);
  }
  if (shares.empty()) return Refusal(codec, "has no values to balance that meet the conditions");
  for (auto& [values, share] : shares) share = 1 / static_cast<double>(shares.size());
  return shares;
}

absl::StatusOr<Shares> GivenShares(const ColumnCodec& codec, const v1::Balance& balance) {
  if (std::cmp_greater(balance.shares_size(), kMostStrata)) {
    return Refusal(codec, "can be given at most ", kMostStrata, " shares");
  }
  const ValueFinder finder(codec);
  Shares shares;
  std::set<std::string_view> named;
  ValueSet others = {.negated = true};
  double total = 0;
  for (const v1::Balance::Share& given : balance.shares()) {
    if (!Interval{0, 1}.Contains(given.share()) || !named.insert(given.value()).second) {
      return Refusal(codec, "needs one share from 0 to 1 for ", Quoted(given.value()));
    }
    ASSIGN_OR_RETURN(ValueSet value, FindValue(codec, finder, given.value()));
    Include(value, others);
    total += given.share();
    if (given.share() > 0) shares.emplace_back(std::move(value), given.share());
  }
  if (total > 1 + kShareSlack) return Refusal(codec, "has shares that add up to more than 1");
  if (total < 1 - kShareSlack) {
    shares.emplace_back(std::move(others), 1 - total);
  } else {
    for (auto& [values, share] : shares) share /= total;
  }
  return shares;
}

}  // namespace

absl::StatusOr<std::vector<Stratum>> Stratify(const RowCodec& codec, const v1::SampleSpec& spec) {
  Evidence common(codec);
  std::set<std::string> names;
  for (const v1::Condition& condition : spec.where()) {
    ASSIGN_OR_RETURN(const int32_t column, FindColumn(codec, condition.column()));
    ASSIGN_OR_RETURN(ValueSet values, FindValues(codec.columns()[column], condition));
    common.Require(column, std::move(values));
    names.insert(Quoted(condition.column()));
  }

  std::vector<Stratum> strata;
  if (spec.has_balance()) {
    ASSIGN_OR_RETURN(const int32_t column, FindColumn(codec, spec.balance().column()));
    names.insert(Quoted(spec.balance().column()));
    const ColumnCodec& balanced = codec.columns()[column];
    ASSIGN_OR_RETURN(Shares shares, spec.balance().shares().empty()
                                        ? EvenShares(balanced, column, common)
                                        : GivenShares(balanced, spec.balance()));
    for (auto& [values, share] : shares) {
      strata.push_back({share, common});
      strata.back().evidence.Require(column, std::move(values));
    }
  } else if (!names.empty()) {
    strata.push_back({.evidence = std::move(common)});
  }

  for (Stratum& stratum : strata) {
    stratum.columns = absl::StrJoin(names, " and ");
    if (const std::optional<int32_t> column = stratum.evidence.Propagate()) {
      return absl::InvalidArgumentError(absl::StrCat(
          "no row can meet the conditions on ", stratum.columns, ", since they leave no value for ",
          Quoted(codec.columns()[*column].column().name()),
          " that the table's range and facts allow; loosen them",
          spec.has_balance() ? ", or let the shares add up to 1" : ""));
    }
  }
  return strata;
}

}  // namespace tabgen
