// How often rows break each declared or discovered rule, overall and by category.
#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/status_macros.h"
#include "worker/profile/violations.h"
#include "worker/report/metrics/registry.h"
#include "worker/report/respell.h"

namespace tabgen::report {
namespace {

constexpr Limits kLimits = {.good = 0.001, .fair = 0.03};
constexpr size_t kMostCategories = 60;

// The checks of a frame's rows, in the frame's order.
struct Checked {
  Frame frame;
  std::vector<RuleCheck> rules;
};

struct Count {
  double rate() const { return applies == 0 ? 0 : static_cast<double>(broken) / applies; }
  // Its standard error. The added rows keep one break in three from proving anything.
  double noise() const {
    const double share = (broken + 2.0) / (applies + 4.0);
    return std::sqrt(share * (1 - share) / applies);
  }

  int64_t applies = 0;
  int64_t broken = 0;
};

bool IsAboutInventedCells(const RuleCheck& rule, const Reference& reference) {
  return std::ranges::any_of(
      rule.columns, [&](const std::string& name) { return reference.features.IsLeftOut(name); });
}

// Free text is written anew, so what went with one whole real text binds nobody.
bool IsFoundInText(const RuleCheck& rule, const v1::TableLayout& layout) {
  const auto is_its_text = [&](const v1::Column& column) {
    return column.type() == v1::COLUMN_TYPE_TEXT
               ? std::ranges::count(rule.columns, column.name()) > 0
               : IsFoundInText(rule, column.items());
  };
  return !rule.declared && std::ranges::any_of(layout.columns(), is_its_text);
}

// A row breaks this if an earlier one has its key.
RuleCheck CheckUnique(const TextColumn& cells, const v1::Column& column) {
  RuleCheck check = {.name = column.name() + " is unique", .columns = {column.name()}};
  std::vector<bool> is_taken(cells.values.size());
  for (const int32_t code : cells.codes) {
    check.applies.push_back(!HoldsNothing(cells.values[code], column));
    check.broken.push_back(check.applies.back() && is_taken[code]);
    is_taken[code] = true;
  }
  return check;
}

std::vector<int> UniqueKeys(const Reference& reference) {
  std::vector<int> keys;
  for (int i = 0; i < reference.profile.layout().columns_size(); ++i) {
    const v1::Column& column = reference.profile.layout().columns(i);
    if (column.type() != v1::COLUMN_TYPE_IDENTIFIER) continue;
    const RuleCheck check = CheckUnique(reference.real.table().columns[i], column);
    if (std::ranges::count(check.broken, true) == 0) keys.push_back(i);
  }
  return keys;
}

// `known` are the real rows that say what a dependency's right sides and a region's extent are.
absl::StatusOr<Checked> Check(const Reference& reference, const Table& known, const Frame& frame) {
  RETURN_IF_ERROR(reference.tick());
  const Table rows = frame.Cells();
  ASSIGN_OR_RETURN(std::vector<RuleCheck> rules, CheckRows(reference.profile, known, rows));
  // No real row says which city an invented customer has, but that customer's rows must agree.
  std::optional<std::vector<RuleCheck>> among_themselves;
  for (size_t i = 0; i < rules.size(); ++i) {
    if (!IsAboutInventedCells(rules[i], reference)) continue;
    if (!among_themselves) {
      ASSIGN_OR_RETURN(among_themselves, CheckRows(reference.profile, rows, rows));
    }
    rules[i] = std::move((*among_themselves)[i]);
  }
  std::erase_if(rules, [&](const RuleCheck& rule) {
    return IsFoundInText(rule, reference.profile.layout());
  });
  for (const int key : UniqueKeys(reference)) {
    rules.push_back(CheckUnique(rows.columns[key], reference.profile.layout().columns(key)));
  }
  return Checked{frame, std::move(rules)};
}

// For each label of the feature `category`, or else for all rows as one.
std::vector<Count> CountRows(const Checked& checked, size_t rule, const Reference& reference,
                             std::optional<int> category = std::nullopt) {
  const RuleCheck& check = checked.rules[rule];
  std::vector<Count> counts(category ? reference.features[*category].label_values() : 1);
  for (size_t row = 0; row < check.applies.size(); ++row) {
    Count& count = counts[category ? static_cast<size_t>(checked.frame[*category][row]) : 0];
    count.applies += check.applies[row];
    count.broken += check.broken[row];
  }
  return counts;
}

std::optional<int> FindCategory(const RuleCheck& rule, const Reference& reference) {
  const std::vector<Feature>& features = reference.features.main;
  for (const std::string& name : rule.columns) {
    const auto found = std::ranges::find(features, name, &Feature::name);
    if (found != features.end() && found->is_label()) return found - features.begin();
  }
  return std::nullopt;
}

void AddCategories(const Checked& synthetic, const Checked& real, size_t rule,
                   const Reference& reference, v1::RuleScore& score) {
  const std::optional<int> category = FindCategory(synthetic.rules[rule], reference);
  if (!category) return;
  const Feature& feature = reference.features[*category];
  score.set_category_column(feature.name);
  if (score.rate() == 0) return;
  const std::vector<Count> counts = CountRows(synthetic, rule, reference, category);
  const std::vector<Count> real_counts = CountRows(real, rule, reference, category);
  std::vector<int> labels;
  for (int label = 0; label < feature.label_values(); ++label) {
    const bool is_public = !feature.PublicName(label, reference.privacy_threshold).empty();
    if (is_public && counts[label].applies > 0) labels.push_back(label);
  }
  std::ranges::stable_sort(labels, std::greater(), [&](int label) { return counts[label].rate(); });
  labels.resize(std::min(labels.size(), kMostCategories));
  for (const int label : labels) {
    v1::RuleScore::Category& entry = *score.add_categories();
    entry.set_value(feature.PublicName(label, reference.privacy_threshold));
    entry.set_rows(counts[label].applies);
    entry.set_rate(counts[label].rate());
    entry.set_rate_real(real_counts[label].rate());
  }
}

v1::RuleScore ScoreRule(const Checked& synthetic, const Checked& real, size_t rule,
                        const Reference& reference) {
  const RuleCheck& check = synthetic.rules[rule];
  const Count count = CountRows(synthetic, rule, reference).front();
  const Count real_count = CountRows(real, rule, reference).front();
  v1::RuleScore score;
  score.set_name(check.name);
  score.mutable_columns()->Add(check.columns.begin(), check.columns.end());
  score.set_declared(check.declared);
  score.set_rate(count.rate());
  score.set_rate_real(real_count.rate());
  if (count.applies > 0) {
    const double noise =
        ShareNoise(real_count.rate(), count.applies, std::max<int64_t>(real_count.applies, 1));
    score.set_grade(
        Judge(count.rate() - real_count.rate(), std::max(noise, count.noise()), kLimits));
  }
  AddCategories(synthetic, real, rule, reference, score);
  return score;
}

double ShareBreakingAny(const Checked& checked) {
  int64_t broken = 0;
  for (int64_t row = 0; row < checked.frame.rows(); ++row) {
    broken +=
        std::ranges::any_of(checked.rules, [&](const auto& rule) { return rule.broken[row]; });
  }
  return static_cast<double>(broken) / checked.frame.rows();
}

}  // namespace

absl::StatusOr<Scorer> Rules(const Reference& reference) {
  // Held-out rows must have no say in the regions that they are checked against.
  ASSIGN_OR_RETURN(Checked holdout,
                   Check(reference, reference.training.Cells(), reference.holdout));
  if (holdout.rules.empty()) return Scorer();
  const auto real = std::make_shared<const Checked>(std::move(holdout));
  return [&reference, real](const Frame& rows, v1::Scorecard& card) -> absl::Status {
    ASSIGN_OR_RETURN(const Checked synthetic, Check(reference, reference.real.table(), rows));
    for (size_t rule = 0; rule < synthetic.rules.size(); ++rule) {
      *card.add_rules() = ScoreRule(synthetic, *real, rule, reference);
    }
    std::ranges::stable_sort(*card.mutable_rules(), std::greater(), &v1::RuleScore::rate);
    AddFigure({.key = "violations",
               .label = "Rows that break any rule",
               .aspect = v1::ASPECT_FACTS,
               .value = ShareBreakingAny(synthetic),
               .real = ShareBreakingAny(*real)},
              card);
    return absl::OkStatus();
  };
}

}  // namespace tabgen::report
