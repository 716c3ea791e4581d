#include "client/cli/report/requirement.h"

#include <cmath>
#include <format>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/cord.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

#include "client/cli/display.h"
#include "core/quoted.h"

namespace tabgen {
namespace {

constexpr std::string_view kGradeKey = "grade";
constexpr std::string_view kMissedMark = "tabgen/missed-requirement";

// One value of a key.
struct Reading {
  double value = 0;
  std::string text;
};

// Rows that were not judged meet no requirement.
double Rank(v1::Grade grade) {
  return grade == v1::GRADE_UNSPECIFIED ? std::nan("") : -static_cast<double>(grade);
}

bool ParseBound(Requirement& requirement) {
  if (requirement.key != kGradeKey) {
    return absl::SimpleAtod(requirement.bound_text, &requirement.bound) &&
           std::isfinite(requirement.bound);
  }
  v1::Grade grade = v1::GRADE_UNSPECIFIED;
  v1::Grade_Parse("GRADE_" + absl::AsciiStrToUpper(requirement.bound_text), &grade);
  requirement.bound = Rank(grade);
  return grade != v1::GRADE_UNSPECIFIED;
}

bool IsMet(const Requirement& requirement, double value) {
  if (value == requirement.bound) return requirement.comparison.ends_with('=');
  return requirement.comparison.starts_with('<') ? value < requirement.bound
                                                 : value > requirement.bound;
}

std::vector<Reading> ReadingsOf(const v1::Evaluation& evaluation, const std::string& key) {
  std::vector<Reading> readings;
  for (const v1::Scorecard& card : evaluation.scorecards()) {
    const std::string place = evaluation.scorecards_size() > 1 ? " in " + card.name() : "";
    if (key == kGradeKey) {
      readings.push_back({Rank(card.verdict().grade()), Word(card.verdict().grade()) + place});
    }
    for (const v1::Figure& figure : card.figures()) {
      if (figure.key() != key) continue;
      readings.push_back({figure.value(), std::format("{:.4g}{}", figure.value(), place)});
    }
  }
  const auto summary = evaluation.summary().find(key);
  if (readings.empty() && summary != evaluation.summary().end()) {
    readings.push_back({summary->second, std::format("{:.4g}", summary->second)});
  }
  return readings;
}

absl::Status NotMeasured(const v1::Evaluation& evaluation, const std::string& key) {
  std::set<std::string> keys = {std::string(kGradeKey)};
  for (const auto& [known, value] : evaluation.summary()) {
    if (!known.starts_with("violates")) keys.insert(known);
  }
  for (const v1::Scorecard& card : evaluation.scorecards()) {
    for (const v1::Figure& figure : card.figures()) keys.insert(figure.key());
  }
  return absl::InvalidArgumentError(
      absl::StrCat("--require names ", Quoted(key), ", which was not measured; the report has ",
                   absl::StrJoin(keys, ", "), ", and `violates RULE` for each rule"));
}

}  // namespace

absl::StatusOr<Requirement> ParseRequirement(std::string_view text) {
  if (const size_t mark = text.find_last_of("<>"); mark != std::string_view::npos) {
    const std::string_view comparison =
        text.substr(mark, text.substr(mark + 1).starts_with('=') ? 2 : 1);
    Requirement requirement{.key = std::string(absl::StripAsciiWhitespace(text.substr(0, mark))),
                            .comparison = std::string(comparison),
                            .bound_text = std::string(
                                absl::StripAsciiWhitespace(text.substr(mark + comparison.size())))};
    if (!requirement.key.empty() && ParseBound(requirement)) return requirement;
  }
  return absl::InvalidArgumentError(
      absl::StrCat("--require ", Quoted(text),
                   " is not a threshold; write one such as 'shape>=0.95', 'memorised<=0.05' or "
                   "'grade>=fair', in quotes"));
}

absl::StatusOr<std::vector<Miss>> FindMisses(const v1::Evaluation& evaluation,
                                             const std::vector<Requirement>& requirements) {
  std::vector<Miss> misses;
  for (const Requirement& requirement : requirements) {
    const std::vector<Reading> readings = ReadingsOf(evaluation, requirement.key);
    if (readings.empty()) return NotMeasured(evaluation, requirement.key);
    std::vector<std::string> short_ones;
    for (const Reading& reading : readings) {
      if (!IsMet(requirement, reading.value)) short_ones.push_back(reading.text);
    }
    if (short_ones.empty()) continue;
    misses.push_back(
        {requirement.key,
         absl::StrCat(requirement.key, " is ", absl::StrJoin(short_ones, " and "), ", and must be ",
                      requirement.comparison, " ", requirement.bound_text)});
  }
  return misses;
}

absl::Status MissesAsStatus(const std::vector<Miss>& misses) {
  if (misses.empty()) return absl::OkStatus();
  const auto explain = [](std::string* out, const Miss& miss) { *out += miss.explanation; };
  absl::Status status = absl::FailedPreconditionError("the rows miss a requirement: " +
                                                      absl::StrJoin(misses, "; ", explain));
  status.SetPayload(kMissedMark, absl::Cord());
  return status;
}

bool IsMissedRequirement(const absl::Status& status) {
  return status.GetPayload(kMissedMark).has_value();
}

}  // namespace tabgen
