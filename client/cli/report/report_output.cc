#include "client/cli/report/report_output.h"

#include <string>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

#include "client/cli/report/evaluation_text.h"
#include "core/status_macros.h"

namespace tabgen {

absl::StatusOr<ReportOutput> ReportOutput::Open(Session& session) {
  ReportOutput output(session);
  for (const std::string& path : session.flags().reports) {
    const bool is_page = absl::EndsWithIgnoreCase(path, ".html");
    if (!is_page && !absl::EndsWithIgnoreCase(path, ".json")) {
      return absl::InvalidArgumentError(absl::StrCat("cannot tell a report's format from the name ",
                                                     path, "; end it in .html or .json"));
    }
    ASSIGN_OR_RETURN(OutputFile file, OutputFile::Open(path));
    (is_page ? output.pages_ : output.json_files_).push_back(std::move(file));
  }
  for (const std::string& text : session.flags().requirements) {
    ASSIGN_OR_RETURN(output.required_.emplace_back(), ParseRequirement(text));
  }
  return output;
}

absl::Status ReportOutput::Receive(const v1::Job& job, std::ostream& summary) {
  ASSIGN_OR_RETURN(const v1::Report report, session_->AwaitReport(job.name()));
  summary << EvaluationSummary(report.evaluation()) << std::flush;
  const auto write = [&](OutputFile& file, const std::string& contents) {
    RETURN_IF_ERROR(file.Commit(contents));
    session_->status().Note(absl::StrCat("Wrote the report to ", file.name(), "."));
    return absl::OkStatus();
  };
  for (OutputFile& file : pages_) {
    ASSIGN_OR_RETURN(const std::string page, session_->client().GetPage(report.name()));
    RETURN_IF_ERROR(write(file, page));
  }
  ASSIGN_OR_RETURN(const std::vector<Miss> misses, FindMisses(report.evaluation(), required_));
  for (OutputFile& file : json_files_) {
    ASSIGN_OR_RETURN(const std::string json, EvaluationJson(report.evaluation(), misses));
    RETURN_IF_ERROR(write(file, json));
  }
  return MissesAsStatus(misses);
}

}  // namespace tabgen
