#include "worker/report/summary.h"

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"

#include "core/quoted.h"
#include "worker/report/statistics.h"

namespace tabgen::report {
namespace {

// Half of what gRPC takes by default. The rest is for the profile.
constexpr size_t kMostBytes = 2 << 20;

struct MainFigure {
  std::string_view key;
  bool with_real = false;
};

constexpr auto kMainFigures = std::to_array<MainFigure>({{"shape"},
                                                         {"trend"},
                                                         {"missing_gap"},
                                                         {"detection_auc"},
                                                         {"mle", true},
                                                         {"memorised"},
                                                         {"copies", true}});

// The keys of rules have no spaces round their signs, as in `violates zip->city`.
constexpr auto kKeySpelling = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{" -> ", "->"}, {" <= ", "<="}, {" < ", "<"}, {"range of ", ""}});

double Median(std::span<const double> values) {
  const std::vector<double> sorted = SortedNumbers(values);
  return (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
}

void AddNotes(const Reference& reference, v1::Evaluation& evaluation) {
  if (evaluation.holdout_seen()) {
    evaluation.add_notes(
        "There was no holdout, so a fifth of the real rows stands in for one. The generator saw "
        "those rows: `memorised` and the membership AUC show nothing, and detection and utility "
        "flatter rows that are copied. Give real rows that the generator did not see.");
  }
  if (reference.real.rows() < reference.real.table().row_count()) {
    evaluation.add_notes(
        absl::StrCat("The real table is so large that a sample of ", reference.real.rows(),
                     " of its rows is compared. Copies of its other rows go unnoticed."));
  }
  std::vector<std::string> left_out;
  for (const v1::ComparedColumn& column : evaluation.columns()) {
    if (column.treatment() != v1::ComparedColumn::TREATMENT_LEFT_OUT) continue;
    left_out.push_back(Quoted(column.name()));
  }
  if (left_out.empty()) return;
  evaluation.add_notes(absl::StrCat(
      "Identifiers and personal data are meant to differ, so these columns are not compared: ",
      absl::StrJoin(left_out, ", "), "."));
}

// Returns whether there was anything to drop.
template <typename Entry>
bool DropSecondHalf(google::protobuf::RepeatedPtrField<Entry>& list) {
  const bool had_any = !list.empty();
  list.erase(list.begin() + list.size() / 2, list.end());
  return had_any;
}

bool Shorten(v1::Scorecard& card) {
  if (DropSecondHalf(*card.mutable_pairs())) return true;
  std::ranges::stable_sort(*card.mutable_columns(), {}, &v1::ColumnScore::shape);
  const bool had_columns = DropSecondHalf(*card.mutable_columns());
  return DropSecondHalf(*card.mutable_rules()) || had_columns;
}

}  // namespace

v1::Evaluation DescribeReference(const Reference& reference) {
  v1::Evaluation evaluation;
  evaluation.set_real_name(reference.name);
  evaluation.set_real_rows(reference.real.table().row_count());
  evaluation.set_holdout_rows(reference.holdout.rows());
  evaluation.set_holdout_seen(reference.holdout_source == HoldoutSource::kSeen);
  if (reference.target) evaluation.set_target(reference.features[*reference.target].name);
  evaluation.mutable_columns()->Add(reference.features.columns.begin(),
                                    reference.features.columns.end());
  AddNotes(reference, evaluation);
  return evaluation;
}

void AddSummary(v1::Evaluation& evaluation) {
  auto& summary = *evaluation.mutable_summary();
  std::map<std::string, std::vector<double>> values;
  for (const v1::Scorecard& card : evaluation.scorecards()) {
    for (const v1::Figure& figure : card.figures()) {
      const auto* const main = std::ranges::find(kMainFigures, figure.key(), &MainFigure::key);
      if (main == kMainFigures.end()) continue;
      values[figure.key()].push_back(figure.value());
      if (main->with_real && figure.has_real()) summary[figure.key() + "_real"] = figure.real();
    }
    for (const v1::RuleScore& rule : card.rules()) {
      const std::string name = absl::StrReplaceAll(rule.name(), kKeySpelling);
      double& worst = summary["violates " + name];
      worst = std::max(worst, rule.rate());
      summary["violates_real " + name] = rule.rate_real();
    }
  }
  for (const auto& [key, scores] : values) summary[key] = Median(scores);
}

void FitInOneMessage(v1::Evaluation& evaluation) {
  if (evaluation.ByteSizeLong() <= kMostBytes) return;
  evaluation.add_notes("The lists were too long to send, and have only their worst entries.");
  for (bool shortened = true; shortened && evaluation.ByteSizeLong() > kMostBytes;) {
    shortened = false;
    for (v1::Scorecard& card : *evaluation.mutable_scorecards()) shortened |= Shorten(card);
  }
}

}  // namespace tabgen::report
