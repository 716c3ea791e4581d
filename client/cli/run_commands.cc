// The commands that follow a job while it runs.
#include <filesystem>
#include <iostream>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"

#include "client/cli/commands.h"
#include "client/cli/display.h"
#include "client/cli/job_spec.h"
#include "client/cli/row_output.h"
#include "client/cli/session.h"
#include "core/status_macros.h"

namespace tabgen {
namespace {

// Says how to get back to a job that Ctrl-C has left running.
absl::Status WithWayBack(Session& session, const v1::Job& job, absl::Status status) {
  if (status.ok() || !session.interrupted()) return status;
  const auto suggest = [&](const char* verb) {
    return session.Suggest(absl::StrCat("jobs ", verb, " ", job.name()));
  };
  session.status().Note(absl::StrCat("Interrupted. ", job.name(), " goes on at the server."));
  session.status().Note("  To re-attach:     " + suggest("watch"));
  if (job.spec().has_sample()) {
    session.status().Note("  To get its rows:  " + suggest("fetch") + " --out FILE");
  }
  session.status().Note("  To cancel it:     " + suggest("cancel"));
  return status;
}

// Returns the number of rows, which it shows at the rate at which they arrive.
absl::StatusOr<int64_t> ReceiveRows(Session& session, const v1::Job& job, RowOutput& output) {
  Activity activity{.label = Word(v1::PHASE_SAMPLING)};
  v1::Progress& progress = activity.progress;
  progress.set_total(job.spec().sample().rows());
  session.status().Show({.label = "waiting for rows"});
  const absl::Time start = absl::Now();
  RETURN_IF_ERROR(session.client().StreamRows(
      output.RequestFor(job.name()), [&](const v1::StreamRowsResponse& rows) -> absl::Status {
        if (output.is_terminal()) session.status().Clear();
        RETURN_IF_ERROR(output.Write(rows.data()));
        progress.set_done(rows.row_offset() + rows.row_count());
        if (progress.done() == 0 || progress.done() == progress.total()) return absl::OkStatus();
        const absl::Duration elapsed = absl::Now() - start;
        progress.set_rows_per_second(static_cast<double>(progress.done()) /
                                     absl::ToDoubleSeconds(elapsed));
        progress.mutable_time_left()->set_seconds(
            absl::ToInt64Seconds(elapsed * (progress.total() - progress.done()) / progress.done()));
        session.status().Show(activity);
        return absl::OkStatus();
      }));
  RETURN_IF_ERROR(output.Commit());
  return progress.done();
}

// Whether a language model is being trained on a CPU, with minutes to go.
bool IsSlowWithoutNeed(const v1::Job& job) {
  constexpr int64_t kStepsForEstimate = 5;
  constexpr int64_t kLongWaitSeconds = 120;
  const v1::Progress& progress = job.progress();
  return job.spec().train().recipe() != "fast" && progress.phase() == v1::PHASE_TRAINING &&
         progress.compute().starts_with("cpu") && progress.done() >= kStepsForEstimate &&
         progress.time_left().seconds() >= kLongWaitSeconds;
}

// Shows a job's training, if it has any, and then writes its rows, if it has any.
absl::Status Deliver(Session& session, v1::Job job, RowOutput& output) {
  if (job.spec().has_train()) {
    bool has_advised = false;
    ASSIGN_OR_RETURN(job, session.client().WatchJob(job.name(), [&](const auto& change) {
      if (!change.job().model().empty()) return false;
      if (!has_advised && IsSlowWithoutNeed(change.job())) {
        session.status().Note(
            "This takes minutes on a CPU. `--recipe fast` is many times quicker.");
        has_advised = true;
      }
      if (!change.job().has_failure()) session.status().Show(ActivityOf(change.job()));
      return true;
    }));
  }
  std::string closing;
  if (job.spec().has_sample()) {
    ASSIGN_OR_RETURN(const int64_t rows, ReceiveRows(session, job, output));
    closing = absl::StrCat("Wrote ", rows, rows == 1 ? " row" : " rows", " to ", output.name(),
                           " (seed ", job.spec().sample().seed(), "). ");
  }
  const std::string& model = job.spec().has_train() ? job.model() : job.spec().sample().model();
  session.status().Note(absl::StrCat(closing, "To sample from ", model,
                                     closing.empty() ? "" : " again", ": ",
                                     session.Suggest("sample " + model + " --rows N")));
  return absl::OkStatus();
}

absl::Status DeliverOrDetach(Session& session, const v1::Job& job, RowOutput& output) {
  if (session.flags().detach) {
    session.status().Clear();
    std::cout << job.name() << "\n";
    return absl::OkStatus();
  }
  if (job.spec().has_train()) session.status().Note(absl::StrCat("Started ", job.name(), "."));
  return WithWayBack(session, job, Deliver(session, job, output));
}

}  // namespace

absl::Status Submit(Session& session) {
  const Flags& flags = session.flags();
  ASSIGN_OR_RETURN(const v1::JobSpec spec, SubmitSpecFrom(flags));
  ASSIGN_OR_RETURN(InputFile input, InputFile::Open(flags.file));
  if (std::error_code ignored; std::filesystem::equivalent(flags.file, flags.out, ignored)) {
    return absl::InvalidArgumentError(
        absl::StrCat("--out ", flags.out, " would overwrite the input; choose another name"));
  }
  ASSIGN_OR_RETURN(RowOutput output, RowOutput::Open(flags.out));
  ASSIGN_OR_RETURN(const v1::Job job, session.CreateJobOn(input, spec));
  return DeliverOrDetach(session, job, output);
}

absl::Status Sample(Session& session) {
  ASSIGN_OR_RETURN(RowOutput output, RowOutput::Open(session.flags().out));
  ASSIGN_OR_RETURN(const v1::Job job, session.client().CreateJob(SampleSpecFrom(session.flags())));
  return DeliverOrDetach(session, job, output);
}

absl::Status FetchJob(Session& session) {
  ASSIGN_OR_RETURN(RowOutput output, RowOutput::Open(session.flags().out));
  ASSIGN_OR_RETURN(const v1::Job job, session.client().GetJob(session.flags().names.front()));
  if (!job.spec().has_sample()) {
    return absl::FailedPreconditionError(absl::StrCat(
        job.name(), " samples no rows; get some with ", session.Suggest("sample MODEL")));
  }
  return WithWayBack(session, job, Deliver(session, job, output));
}

absl::Status WatchJob(Session& session) {
  ASSIGN_OR_RETURN(const v1::Job job, session.client().GetJob(session.flags().names.front()));
  const absl::StatusOr<v1::Job> ended =
      session.client().WatchJob(job.name(), [&](const v1::WatchJobResponse& change) {
        for (const v1::Validation& validation : change.validations()) {
          session.status().Clear();
          std::cout << FormatLosses(validation) << "\n" << std::flush;
        }
        if (!change.job().has_end_time()) session.status().Show(ActivityOf(change.job()));
        return true;
      });
  RETURN_IF_ERROR(WithWayBack(session, job, ended.status()));
  std::string closing = job.name() + " succeeded.";
  if (!ended->model().empty()) absl::StrAppend(&closing, " It trained ", ended->model(), ".");
  if (job.spec().has_sample()) {
    absl::StrAppend(&closing, " To get its rows: ",
                    session.Suggest("jobs fetch " + job.name() + " --out FILE"));
  }
  session.status().Note(closing);
  return absl::OkStatus();
}

}  // namespace tabgen
