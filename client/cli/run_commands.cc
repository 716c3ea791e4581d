// The commands that follow a job while it runs.
#include <iostream>
#include <utility>

#include "absl/strings/str_cat.h"

#include "client/cli/commands.h"
#include "client/cli/display.h"
#include "client/cli/paths.h"
#include "client/cli/printable.h"
#include "client/cli/report/report_output.h"
#include "client/cli/row_output.h"
#include "client/cli/scratch.h"
#include "client/cli/session.h"
#include "client/cli/spec/job_spec.h"
#include "core/status_macros.h"

namespace tabgen {
namespace {

struct Outputs {
  RowOutput rows;
  ReportOutput report;
};

// Comes before any work, so that a mistake in a path costs no time.
absl::StatusOr<Outputs> OpenOutputs(Session& session) {
  RETURN_IF_ERROR(CheckNothingIsOverwritten(session.flags()));
  ASSIGN_OR_RETURN(RowOutput rows, RowOutput::Open(session));
  ASSIGN_OR_RETURN(ReportOutput report, ReportOutput::Open(session));
  return Outputs{std::move(rows), std::move(report)};
}

bool HasRows(const v1::Job& job) { return job.spec().has_sample() || job.spec().has_impute(); }

// Says how to get back to a job that Ctrl-C has left running.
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
  return session.client().WatchJob(job, [&](const v1::WatchJobResponse& change) {
    if (!change.job().model().empty()) return false;
    if (!has_advised && IsSlowWithoutNeed(change.job())) {
      session.status().Note("This takes minutes on a CPU. `--recipe fast` is many times quicker.");
      has_advised = true;
    }
    if (!change.job().has_failure()) session.status().Show(ActivityOf(change.job()));
    return true;
  });
}

// Follows each of a job's stages in turn, and writes what it makes.
absl::Status Deliver(Session& session, v1::Job job, Outputs& outputs) {
  if (job.spec().has_train()) {
    ASSIGN_OR_RETURN(job, AwaitModel(session, job.name()));
  }
  const v1::JobSpec& spec = job.spec();
  std::string closing;
  if (HasRows(job)) {
    ASSIGN_OR_RETURN(const int64_t rows, outputs.rows.Receive(job));
    closing = absl::StrCat("Wrote ", Count(rows, "row"), " to ", outputs.rows.name(), " (seed ",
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

absl::Status DeliverOrDetach(Session& session, const v1::Job& job, Outputs& outputs) {
  if (session.flags().detach) {
    session.status().Clear();
    std::cout << job.name() << "\n";
    return absl::OkStatus();
  }
  if (job.spec().has_train()) session.status().Note(absl::StrCat("Started ", job.name(), "."));
  return WithWayBack(session, job, Deliver(session, job, outputs));
}

}  // namespace

absl::Status Submit(Session& session) {
  const Flags& flags = session.flags();
  ASSIGN_OR_RETURN(v1::JobSpec spec, SubmitSpecFrom(flags));
  v1::TrainSpec& train = *spec.mutable_train();
  ASSIGN_OR_RETURN(const auto checkpoint, CheckpointFiles(train.base_model()));
  ASSIGN_OR_RETURN(Outputs outputs, OpenOutputs(session));

  Scratch scratch(session);
  ASSIGN_OR_RETURN(*train.mutable_dataset(), scratch.Upload(flags.file, ReadOptionsFrom(flags)));
  Scratch base_model(session);
  for (const std::filesystem::path& file : checkpoint) {
    ASSIGN_OR_RETURN(*train.add_base_model_files(), base_model.Upload(file, {}));
  }
  if (!checkpoint.empty()) train.set_base_model(Printable(FolderName(train.base_model())));
  ASSIGN_OR_RETURN(const v1::Job job, scratch.CreateJob(spec));
  scratch.Keep();
  absl::Status status = DeliverOrDetach(session, job, outputs);
  if (flags.detach || session.interrupted()) base_model.Keep();  // The job still needs it.
  return status;
}

absl::Status Sample(Session& session) {
  ASSIGN_OR_RETURN(const v1::JobSpec spec, SampleSpecFrom(session.flags()));
  ASSIGN_OR_RETURN(Outputs outputs, OpenOutputs(session));
  ASSIGN_OR_RETURN(const v1::Job job, session.CreateJob(spec));
  return DeliverOrDetach(session, job, outputs);
}

absl::Status Impute(Session& session) {
  const Flags& flags = session.flags();
  v1::JobSpec spec = ImputeSpecFrom(flags);
  ASSIGN_OR_RETURN(Outputs outputs, OpenOutputs(session));
  RETURN_IF_ERROR(session.client().GetModel(spec.impute().model()).status());

  Scratch scratch(session);
  ASSIGN_OR_RETURN(*spec.mutable_impute()->mutable_dataset(),
                   scratch.Upload(flags.file, ReadOptionsFrom(flags)));
  ASSIGN_OR_RETURN(const v1::Job job, scratch.CreateJob(spec));
  return Deliver(session, job, outputs);
}

absl::Status Evaluate(Session& session) {
  const Flags& flags = session.flags();
  ASSIGN_OR_RETURN(v1::JobSpec spec, EvaluateSpecFrom(flags));
  v1::EvaluateSpec& evaluate = *spec.mutable_evaluate();
  ASSIGN_OR_RETURN(Outputs outputs, OpenOutputs(session));

  Scratch scratch(session);
  v1::ReadOptions options = ReadOptionsFrom(flags);
  ASSIGN_OR_RETURN(*evaluate.mutable_real(), scratch.Upload(flags.file, options));
  if (!flags.holdout_file.empty()) {
    ASSIGN_OR_RETURN(*evaluate.mutable_holdout(), scratch.Upload(flags.holdout_file, options));
  }
  options.clear_encoding();  // Generators write UTF-8, whatever they have read.
  for (const std::string& file : flags.synthetic_files) {
    ASSIGN_OR_RETURN(*evaluate.add_synthetic(), scratch.Upload(file, options));
  }
  ASSIGN_OR_RETURN(const v1::Job job, scratch.CreateJob(spec));
  return Deliver(session, job, outputs);
}

absl::Status FetchJob(Session& session) {
  ASSIGN_OR_RETURN(Outputs outputs, OpenOutputs(session));
  ASSIGN_OR_RETURN(const v1::Job job, session.client().GetJob(session.flags().names.front()));
  const bool has_evaluation = job.spec().has_evaluate();
  if (!has_evaluation && outputs.report.is_wanted()) {
    return absl::FailedPreconditionError(absl::StrCat(
        job.name(), " scores no rows; fetch them, and give them to ", session.Suggest("evaluate")));
  }
  if (!HasRows(job) && (!has_evaluation || !session.flags().out.empty())) {
    return absl::FailedPreconditionError(absl::StrCat(
        job.name(), " samples no rows; get some with ", session.Suggest("sample MODEL")));
  }
  return WithWayBack(session, job, Deliver(session, job, outputs));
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
        return std::cout.good();
      });
  RETURN_IF_ERROR(WithWayBack(session, job, ended.status()));
  std::string closing = job.name() + " succeeded.";
  if (!ended->model().empty()) absl::StrAppend(&closing, " It trained ", ended->model(), ".");
  if (HasRows(job)) {
    absl::StrAppend(&closing, " To get its rows: ",
                    session.Suggest("jobs fetch " + job.name() + " --out FILE"));
  }
  session.status().Note(closing);
  return absl::OkStatus();
}

}  // namespace tabgen
