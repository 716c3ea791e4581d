// Follows a job through its stages, and writes what it makes.
#pragma once

#include "absl/status/statusor.h"

#include "client/cli/report/report_output.h"
#include "client/cli/row_output.h"
#include "client/cli/session.h"

namespace tabgen {

struct Outputs {
  RowOutput rows;
  ReportOutput report;
};

// Comes before any work, so that a mistake in a path costs no time.
absl::StatusOr<Outputs> OpenOutputs(Session& session);

bool HasRows(const v1::Job& job);

// What a stage has made is delivered even if a later one fails.
absl::Status Deliver(Session& session, v1::Job job, Outputs& outputs);

// Returns `status`. If that is from Ctrl-C, it first says how to get back to the job.
absl::Status WithWayBack(Session& session, const v1::Job& job, absl::Status status);

}  // namespace tabgen
