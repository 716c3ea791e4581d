#include "worker/profile/declared/declare.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

#include "core/cell_format.h"
#include "core/quoted.h"
#include "core/status_macros.h"
#include "worker/profile/declared/values.h"
#include "worker/profile/geometry/geojson.h"
#include "worker/profile/number_scale.h"
#include "worker/profile/text_columns.h"
#include "worker/profile/violations.h"

namespace tabgen {
namespace {

constexpr int kMostRules = 500;
// More of an allowed set's values would make its name too long to read.
constexpr int kMostValuesInName = 5;

template <typename... Parts>
absl::Status Refusal(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

std::string_view LessSign(bool strict) { return strict ? " < " : " <= "; }

// The property whose values are those of the most rows' cells. `wanted`, unless that is empty.
absl::StatusOr<std::string> MatchProperty(const std::vector<Feature>& features,
                                          const TextColumn& cells, const std::string& wanted) {
  const std::vector<int64_t> counts = CountValues(cells);
  absl::flat_hash_map<std::string_view, int64_t> rows_of_value;
  for (size_t code = 0; code < counts.size(); ++code) {
    rows_of_value[cells.values[code]] = counts[code];
  }
  std::set<std::pair<std::string_view, std::string_view>> seen;
  std::map<std::string_view, int64_t> matches;
  for (const Feature& feature : features) {
    for (const auto& [name, value] : feature.properties) {
      const bool counts_once =
          (wanted.empty() || name == wanted) && seen.emplace(name, value).second;
      if (counts_once && rows_of_value.contains(value)) matches[name] += rows_of_value[value];
    }
  }
  if (matches.empty()) {
    return Refusal("no feature has a value of column ", Quoted(cells.name), " in ",
                   wanted.empty() ? "any property" : "the property " + Quoted(wanted),
                   "; correct `category` or `property`");
  }
  return std::string(
      std::ranges::max_element(matches, {}, [](const auto& match) { return match.second; })->first);
}

// Checks the rules against one table, and spells them out.
class Declarer {
 public:
  Declarer(const Table& table, const v1::TableLayout& layout) : table_(table), layout_(layout) {}

  absl::Status Describe(const v1::DeclaredDependency& rule, v1::Dependency& dependency) const {
    if (rule.lhs().empty()) return Refusal("it has no `lhs`; list the determining columns");
    std::set<std::string_view> names;
    std::vector<std::string_view> columns(rule.lhs().begin(), rule.lhs().end());
    columns.emplace_back(rule.rhs());
    for (const std::string_view name : columns) {
      RETURN_IF_ERROR(Find(name).status());
      if (!names.insert(name).second) return Refusal("it names ", Quoted(name), " twice");
    }
    // In the file's order, as a discovered one has them.
    for (const TextColumn& column : table_.columns) {
      if (names.contains(column.name) && column.name != rule.rhs()) dependency.add_lhs(column.name);
    }
    dependency.set_rhs(rule.rhs());
    return absl::OkStatus();
  }

  absl::Status Describe(const v1::Constraint& constraint, v1::Fact& fact) const {
    RETURN_IF_ERROR(DescribeRule(constraint, fact));
    if (!constraint.name().empty()) fact.set_name(constraint.name());
    return absl::OkStatus();
  }

 private:
  absl::Status DescribeRule(const v1::Constraint& constraint, v1::Fact& fact) const {
    if (constraint.has_range()) return DescribeRange(constraint.range(), fact);
    if (constraint.has_allowed()) return DescribeSet(constraint.allowed(), fact);
    if (constraint.has_order()) return DescribeOrder(constraint.order(), fact);
    if (constraint.has_polygon()) return DescribePolygon(constraint.polygon(), fact);
    return Refusal("it has no rule; give `range`, `allowed`, `order` or `polygon`");
  }

  absl::Status DescribeRange(const v1::RangeRule& rule, v1::Fact& fact) const {
    ASSIGN_OR_RETURN(const v1::Column* column, AddNumbers(rule.column(), fact));
    if (!rule.has_low() && !rule.has_high()) return Refusal("it has neither `low` nor `high`");
    ASSIGN_OR_RETURN(const Interval interval, IntervalOf(rule, *column));
    if (interval.low >= interval.high && !interval.Contains(interval.low)) {
      return Refusal("nothing lies between its `low` and its `high`");
    }
    fact.set_name(absl::StrCat(
        rule.has_low() ? absl::StrCat(rule.low(), LessSign(rule.low_excluded())) : "",
        rule.column(),
        rule.has_high() ? absl::StrCat(LessSign(rule.high_excluded()), rule.high()) : ""));
    *fact.mutable_range() = rule;
    return absl::OkStatus();
  }

  absl::Status DescribeSet(const v1::SetRule& rule, v1::Fact& fact) const {
    RETURN_IF_ERROR(Add(rule.column(), fact).status());
    if (rule.values().empty()) return Refusal("it has no `values`");
    const auto named_end = rule.values().begin() + std::min(rule.values_size(), kMostValuesInName);
    fact.set_name(absl::StrCat(rule.column(), " in (",
                               absl::StrJoin(rule.values().begin(), named_end, ", "),
                               named_end == rule.values().end() ? ")" : ", ...)"));
    *fact.mutable_allowed() = rule;
    return absl::OkStatus();
  }

  absl::Status DescribeOrder(const v1::OrderRule& rule, v1::Fact& fact) const {
    ASSIGN_OR_RETURN(const v1::Column* lesser, AddNumbers(rule.lesser(), fact));
    ASSIGN_OR_RETURN(const v1::Column* greater, AddNumbers(rule.greater(), fact));
    if (!AreComparable(*lesser, *greater)) {
      return Refusal("columns ", Quoted(rule.lesser()), " and ", Quoted(rule.greater()),
                     " cannot be compared; both must hold numbers, or dates, or times of day");
    }
    fact.set_name(absl::StrCat(rule.lesser(), LessSign(rule.strict()), rule.greater()));
    fact.mutable_inequality()->set_strict(rule.strict());
    return absl::OkStatus();
  }

  absl::Status DescribePolygon(const v1::PolygonRule& rule, v1::Fact& fact) const {
    const bool has_category = !rule.category().empty();
    if (has_category) RETURN_IF_ERROR(Add(rule.category(), fact).status());
    for (const std::string& name : {rule.longitude(), rule.latitude()}) {
      ASSIGN_OR_RETURN(const v1::Column* column, AddNumbers(name, fact));
      if (column->has_time_format()) return Refusal("column ", Quoted(name), " is no coordinate");
    }
    if (!rule.geojson_file().empty() || rule.geojson().empty()) {
      return Refusal("it needs the text in `geojson`; only tabgen-client reads a `geojson_file`");
    }
    ASSIGN_OR_RETURN(const std::vector<Feature> features, ParseGeoJson(rule.geojson()));
    *fact.mutable_polygon() = rule;
    if (has_category) {
      const auto cells = std::ranges::find(table_.columns, rule.category(), &TextColumn::name);
      ASSIGN_OR_RETURN(*fact.mutable_polygon()->mutable_property(),
                       MatchProperty(features, *cells, rule.property()));
    } else if (!rule.property().empty()) {
      return Refusal("it has a `property` but no `category`; name the column that it matches");
    }
    fact.set_name(absl::StrCat(rule.longitude(), ", ", rule.latitude(), " in polygon",
                               has_category ? " of " : "", rule.category()));
    return absl::OkStatus();
  }

  absl::StatusOr<const v1::Column*> Find(std::string_view name) const {
    const auto found = std::ranges::find(layout_.columns(), name, &v1::Column::name);
    if (found != layout_.columns().end()) return &*found;
    return Refusal("the table has no column ", Quoted(name),
                   " that is kept and lies outside arrays; spell it as `profile` shows it");
  }

  absl::StatusOr<const v1::Column*> Add(const std::string& name, v1::Fact& fact) const {
    if (std::ranges::count(fact.columns(), name) > 0) {
      return Refusal("it names ", Quoted(name), " twice");
    }
    fact.add_columns(name);
    return Find(name);
  }

  absl::StatusOr<const v1::Column*> AddNumbers(const std::string& name, v1::Fact& fact) const {
    ASSIGN_OR_RETURN(const v1::Column* column, Add(name, fact));
    if (IsNumeric(*column)) return column;
    return Refusal("column ", Quoted(name),
                   " holds no numbers or dates; give it such a type, or use `allowed`");
  }

  const Table& table_;
  const v1::TableLayout& layout_;
};

// `rules` are the spec's dependencies or its constraints, as `kind` says.
absl::Status DescribeAll(const Declarer& declarer, std::string_view kind, const auto& rules,
                         auto& listed) {
  for (int i = 0; i < rules.size(); ++i) {
    auto& rule = *listed.Add();
    if (const absl::Status status = declarer.Describe(rules[i], rule); !status.ok()) {
      return Refusal(kind, " ", i + 1, " of the spec: ", status.message());
    }
    rule.set_declared(true);
    rule.set_enforced(true);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status DeclareRules(const Table& table, const v1::TableSpec& spec, v1::Profile& profile) {
  if (spec.dependencies_size() + spec.constraints_size() > kMostRules) {
    return Refusal("the spec declares more than ", kMostRules, " dependencies and constraints");
  }
  const Declarer declarer(table, profile.layout());
  auto& dependencies = *profile.mutable_dependencies();
  auto& facts = *profile.mutable_facts();
  RETURN_IF_ERROR(DescribeAll(declarer, "dependency", spec.dependencies(), dependencies));
  RETURN_IF_ERROR(DescribeAll(declarer, "constraint", spec.constraints(), facts));

  ASSIGN_OR_RETURN(const std::vector<RuleCheck> checks, CheckDeclared(profile, table));
  auto check = checks.begin();
  const auto next_count = [&] { return std::ranges::count(check++->broken, true); };
  for (v1::Dependency& dependency : dependencies) dependency.set_exceptions(next_count());
  for (v1::Fact& fact : facts) fact.set_exceptions(next_count());
  return absl::OkStatus();
}

}  // namespace tabgen
