#include "client/cli/report/evaluation_text.h"

#include <algorithm>
#include <format>
#include <map>

#include "absl/strings/str_cat.h"
#include "google/protobuf/util/json_util.h"
#include "nlohmann/json.hpp"

#include "client/cli/display.h"
#include "client/cli/printable.h"
#include "core/status_macros.h"

namespace tabgen {
namespace {

using Json = nlohmann::ordered_json;

std::string FormatFigure(double value) { return std::format("{:7.3f}", value); }

// Only the grades that call for a look are spelt out.
std::string FormatGraded(const v1::Figure& figure) {
  const std::string grade = figure.grade() > v1::GRADE_GOOD ? " " + Word(figure.grade()) : "";
  return FormatFigure(figure.value()) + grade;
}

std::string Verdicts(const v1::Evaluation& evaluation) {
  std::string text;
  for (const v1::Scorecard& card : evaluation.scorecards()) {
    if (evaluation.scorecards_size() > 1) absl::StrAppend(&text, Printable(card.name()), ": ");
    absl::StrAppend(&text, Printable(card.verdict().headline()), "\n");
    DisplayRows findings;
    for (const v1::Verdict::Finding& finding : card.verdict().findings()) {
      const bool is_judged = finding.grade() != v1::GRADE_UNSPECIFIED;
      findings.push_back(
          {"", Word(finding.aspect()), is_judged ? Word(finding.grade()) : "-", finding.text()});
    }
    absl::StrAppend(&text, FormatTable(findings), "\n");
  }
  return text;
}

// A row for each figure, and a column for each file.
std::string Figures(const v1::Evaluation& evaluation) {
  constexpr int kFirstFile = 2;
  const int files = evaluation.scorecards_size();
  DisplayRows rows = {{"FIGURE", "KEY"}};
  const auto row_of = [&](const std::string& label, const std::string& key) -> auto& {
    const auto found = std::ranges::find(rows, key, [](const auto& row) { return row[1]; });
    if (found != rows.end()) return *found;
    rows.push_back({label, key});
    rows.back().resize(kFirstFile + files + 1);
    return rows.back();
  };
  for (int file = 0; file < files; ++file) {
    const v1::Scorecard& card = evaluation.scorecards(file);
    rows.front().push_back(files > 1 ? card.name() : "SYNTHETIC");
    for (const v1::Figure& figure : card.figures()) {
      auto& row = row_of(figure.label(), figure.key());
      row[kFirstFile + file] = FormatGraded(figure);
      if (figure.has_real()) row.back() = FormatFigure(figure.real());
    }
    if (card.has_profile()) {
      row_of("Area under the performance profile", "")[kFirstFile + file] =
          FormatFigure(card.profile().aup());
    }
  }
  rows.front().emplace_back(evaluation.holdout_seen() ? "REAL" : "REAL, HELD OUT");
  return FormatTable(rows);
}

std::string Notes(const v1::Evaluation& evaluation) {
  std::vector<std::string> notes(evaluation.notes().begin(), evaluation.notes().end());
  for (const v1::Scorecard& card : evaluation.scorecards()) {
    for (const v1::Figure& figure : card.figures()) {
      const std::string note = absl::StrCat(figure.label(), ": ", figure.caveat());
      if (!figure.caveat().empty() && std::ranges::count(notes, note) == 0) notes.push_back(note);
    }
  }
  std::string text = notes.empty() ? "" : "\n";
  for (const std::string& note : notes) absl::StrAppend(&text, Printable(note), "\n");
  return text;
}

}  // namespace

std::string EvaluationSummary(const v1::Evaluation& evaluation) {
  return Verdicts(evaluation) + Figures(evaluation) + Notes(evaluation);
}

absl::StatusOr<std::string> EvaluationJson(const v1::Evaluation& evaluation,
                                           const std::vector<Miss>& misses) {
  std::string text;
  RETURN_IF_ERROR(
      google::protobuf::util::MessageToJsonString(evaluation, &text,
                                                  {.always_print_fields_with_no_presence = true,
                                                   .preserve_proto_field_names = true,
                                                   .unquote_int64_if_possible = true}));
  Json json = Json::parse(text);
  // A message's map has no order.
  json["summary"] =
      std::map<std::string, double>(evaluation.summary().begin(), evaluation.summary().end());
  Json& keys = json["summary"]["misses"] = Json::array();
  for (const Miss& miss : misses) keys.push_back(miss.key);
  return json.dump(2) + "\n";
}

}  // namespace tabgen
