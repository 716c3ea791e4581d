// The commands that start a job, or attach to one.
#include <iostream>

#include "absl/strings/str_cat.h"

#include "client/cli/commands.h"
#include "client/cli/delivery.h"
#include "client/cli/display.h"
#include "client/cli/paths.h"
#include "client/cli/printable.h"
#include "client/cli/scratch.h"
#include "client/cli/session.h"
#include "client/cli/spec/job_spec.h"
#include "core/status_macros.h"

namespace tabgen {
namespace {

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
