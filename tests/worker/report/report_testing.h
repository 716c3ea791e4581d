// Evaluates tables that a test gives as text.
#pragma once

#include <algorithm>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

#include "core/table_reader.h"
#include "tests/status_testing.h"
#include "worker/report/evaluate.h"

namespace tabgen::report {

// What to evaluate. Only `real` and `synthetic` are needed.
struct Trial {
  std::string real;
  std::vector<std::string> synthetic;
  std::string holdout;
  std::vector<std::string> metrics;
  std::string target;
  v1::TableSpec table;
  std::vector<v1::Validation> validations;
  std::string extension = ".csv";
  Tick tick = absl::OkStatus;
};

inline absl::StatusOr<EvaluationOutput> RunTrial(const Trial& trial) {
  const auto read = [&](const std::string& name, const std::string& text) {
    return NamedTable{name + trial.extension, ReadTable(text, name + trial.extension, {}).value()};
  };
  v1::EvaluateSpec spec;
  spec.set_target(trial.target);
  spec.mutable_metrics()->Add(trial.metrics.begin(), trial.metrics.end());
  *spec.mutable_table() = trial.table;
  EvaluationInput input = {.validations = trial.validations, .tick = trial.tick};
  ASSIGN_OR_RETURN(input.real,
                   ProfileRealRows(read("real", trial.real), trial.table, absl::OkStatus));
  if (!trial.holdout.empty()) input.real.holdout = read("holdout", trial.holdout);
  for (size_t i = 0; i < trial.synthetic.size(); ++i) {
    input.synthetic.emplace_back(
        [&, i] { return read(absl::StrCat("synthetic", i), trial.synthetic[i]); });
  }
  return Evaluate(std::move(input), spec);
}

// The first synthetic table's card.
inline v1::Scorecard Score(const Trial& trial) {
  return RunTrial(trial).value().evaluation.scorecards(0);
}

// Empty if the card has no such figure.
inline v1::Figure FigureOf(const v1::Scorecard& card, std::string_view key) {
  const auto found = std::ranges::find(card.figures(), key, &v1::Figure::key);
  return found == card.figures().end() ? v1::Figure() : *found;
}

inline v1::Grade GradeOf(const v1::Scorecard& card, v1::Aspect aspect) {
  const auto& findings = card.verdict().findings();
  return std::ranges::find(findings, aspect, &v1::Verdict::Finding::aspect)->grade();
}

// A town determines its region, and a flat's rent follows its town and its area.
inline std::string FlatsCsv(int rows, uint32_t seed) {
  std::mt19937 random(seed);
  std::string csv = "town,region,area,rent,lift\n";
  for (int row = 0; row < rows; ++row) {
    const int town = static_cast<int>(random() % 6);
    const double area = 20 + static_cast<double>(random() % 8000) / 100;
    const int rent = static_cast<int>(area * (8 + 2 * town) + random() % 100);
    const bool lift = rent + random() % 300 > 900;
    absl::StrAppendFormat(&csv, "town %c,%s,%.2f,%d,%s\n", 'A' + town, town < 3 ? "north" : "south",
                          area, rent, lift ? "yes" : "no");
  }
  return csv;
}

}  // namespace tabgen::report
