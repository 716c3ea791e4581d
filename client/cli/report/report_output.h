// Where a job's evaluation goes.
#pragma once

#include <ostream>
#include <vector>

#include "absl/status/statusor.h"

#include "client/cli/report/requirement.h"
#include "client/cli/session.h"
#include "client/library/output_file.h"

namespace tabgen {

// What `--report` and `--require` ask for.
class ReportOutput {
 public:
  // Refuses an unknown extension, a path that cannot be written and a malformed requirement.
  static absl::StatusOr<ReportOutput> Open(Session& session);

  bool is_wanted() const { return !pages_.empty() || !json_files_.empty() || !required_.empty(); }

  // Waits for a job's evaluation, prints its summary and writes the files. It does so also if a
  // requirement is missed, and only then fails.
  absl::Status Receive(const v1::Job& job, std::ostream& summary);

 private:
  explicit ReportOutput(Session& session) : session_(&session) {}

  Session* session_;
  std::vector<OutputFile> pages_;
  std::vector<OutputFile> json_files_;
  std::vector<Requirement> required_;
};

}  // namespace tabgen
