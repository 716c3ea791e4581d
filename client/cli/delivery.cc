#include "client/cli/delivery.h"

#include <cstdio>
#include <iostream>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"

#include "client/cli/display.h"
#include "client/cli/paths.h"
#include "client/cli/spec/job_spec.h"
#include "core/status_macros.h"

namespace tabgen {
namespace {

// Whether a language model is being trained on a CPU, with minutes to go.
bool IsSlowWithoutNeed(const v1::Job& job) {
  constexpr int64_t kStepsForEstimate = 5;
  constexpr int64_t kLongWaitSeconds = 120;
  const v1::Progress& progress = job.progress();
  return job.spec().train().recipe() != "fast" && progress.phase() == v1::PHASE_TRAINING &&
         progress.compute().starts_with("cpu") && progress.done() >= kStepsForEstimate &&
         progress.time_left().seconds() >= kLongWaitSeconds;
}

// Shows a job's training, and returns the job once it has published its model.
absl::StatusOr<v1::Job> AwaitModel(Session& session, const std::string& job) {
  bool has_advised = false;
  std::optional<v1::Job> trained;
  const auto watched = session.client().WatchJob(job, [&](const v1::WatchJobResponse& change) {
    if (!change.job().model().empty()) {
      trained = change.job();
      return false;
    }
    if (!has_advised && IsSlowWithoutNeed(change.job())) {
      session.status().Note("This takes minutes on a CPU. `--recipe fast` is many times quicker.");
      has_advised = true;
    }
    if (!change.job().has_failure()) session.status().Show(ActivityOf(change.job()));
    return true;
  });
  return trained.has_value() ? *trained : watched;
}

}  // namespace

absl::StatusOr<Outputs> OpenOutputs(Session& session) {
  RETURN_IF_ERROR(CheckPaths(session.flags()));
  ASSIGN_OR_RETURN(RowOutput rows, RowOutput::Open(session));
  ASSIGN_OR_RETURN(ReportOutput report, ReportOutput::Open(session));
  return Outputs{std::move(rows), std::move(report)};
}

bool HasRows(const v1::Job& job) { return job.spec().has_sample() || job.spec().has_impute(); }

absl::Status Deliver(Session& session, v1::Job job, Outputs& outputs) {
  if (job.spec().has_train()) {
    ASSIGN_OR_RETURN(job, AwaitModel(session, job.name()));
  }
  const v1::JobSpec& spec = job.spec();
  std::string closing;
  if (HasRows(job)) {
    const absl::StatusOr<int64_t> rows = outputs.rows.Receive(job);
    // A closed pipe is no failure to the user, and ends the client quietly.
    if (!rows.ok() && spec.has_train() && std::ferror(stdout) == 0) {
      session.status().Note(absl::StrCat("The training is not lost. To sample from it: ",
                                         session.Suggest("sample " + job.model())));
    }
    RETURN_IF_ERROR(rows.status());
    closing = absl::StrCat("Wrote ", Count(*rows, "row"), " to ", outputs.rows.name(), " (seed ",
                           spec.has_impute() ? spec.impute().seed() : spec.sample().seed(), "). ");
  }
  if (spec.has_impute()) {
    session.status().Note(closing + "They hold real data: only the missing cells are synthetic.");
  } else if (const std::string& model = ModelOf(spec); !model.empty()) {
    session.status().Note(absl::StrCat(closing, "To sample from ", model,
                                       closing.empty() ? "" : " again", ": ",
                                       session.Suggest("sample " + model + " --rows N")));
  }
  if (!spec.has_evaluate()) return absl::OkStatus();
  return outputs.report.Receive(job, HasRows(job) ? std::cerr : std::cout);
}

absl::Status WithWayBack(Session& session, const v1::Job& job, absl::Status status) {
  if (status.ok() || !session.interrupted()) return status;
  const auto suggest = [&](const char* verb) {
    return session.Suggest(absl::StrCat("jobs ", verb, " ", job.name()));
  };
  session.status().Note(absl::StrCat("Interrupted. ", job.name(), " goes on at the server."));
  session.status().Note("  To re-attach:     " + suggest("watch"));
  if (HasRows(job)) {
    session.status().Note("  To get its rows:  " + suggest("fetch") + " --out FILE");
  }
  session.status().Note("  To cancel it:     " + suggest("cancel"));
  return status;
}

}  // namespace tabgen
