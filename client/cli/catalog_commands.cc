// The commands that list, show and delete what the server keeps.
#include <format>
#include <iostream>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

#include "client/cli/commands.h"
#include "client/cli/display.h"
#include "client/cli/layout_display.h"
#include "client/cli/paths.h"
#include "client/cli/session.h"
#include "client/cli/spec/job_spec.h"
#include "core/status_macros.h"

namespace tabgen {
namespace {

// Prints labels and values, but for the empty values.
void PrintFacts(DisplayRows facts) {
  std::erase_if(facts, [](const auto& fact) { return fact.back().empty(); });
  std::cout << FormatTable(facts);
}

absl::Status DeleteEach(Session& session, absl::Status (Client::*remove)(const std::string&)) {
  for (const std::string& name : session.flags().names) {
    RETURN_IF_ERROR((session.client().*remove)(name));
    session.status().Note(absl::StrCat("Deleted ", name, "."));
  }
  return absl::OkStatus();
}

std::string Stages(const v1::JobSpec& spec) {
  std::vector<std::string> stages;
  if (spec.has_profile()) stages.emplace_back("profile");
  if (spec.has_train()) stages.emplace_back("train");
  if (spec.has_sample()) stages.emplace_back("sample");
  if (spec.has_impute()) stages.emplace_back("impute");
  if (spec.has_evaluate()) stages.emplace_back("evaluate");
  return absl::StrJoin(stages, "+");
}

std::string DatasetOf(const v1::JobSpec& spec) {
  if (spec.has_train()) return spec.train().dataset();
  if (spec.has_impute()) return spec.impute().dataset();
  return spec.has_evaluate() ? spec.evaluate().real() : spec.profile().dataset();
}

std::string DescribeTraining(const v1::TrainingReport& training) {
  std::string_view end = "all steps were taken";
  if (training.stop_reason() == v1::STOP_REASON_CONVERGED)
    end = "the validation loss stopped falling";
  if (training.stop_reason() == v1::STOP_REASON_TIME) end = "the time was up";
  return std::format("{} steps at rate {:g} in {} on {}, {:.1f} rows/s, until {}", training.steps(),
                     training.learning_rate(), FormatSeconds(training.duration().seconds()),
                     training.compute(), training.rows_per_second(), end);
}

std::string FormatLoss(const v1::Model& model) {
  return std::format("{:.3f}", model.summary().validation_loss());
}

}  // namespace

absl::Status ListJobs(Session& session) {
  ASSIGN_OR_RETURN(const std::vector<v1::Job> jobs, session.client().ListJobs());
  DisplayRows rows = {{"NAME", "STATE", "STAGES", "CREATED", "ROWS", "MODEL"}};
  for (const v1::Job& job : jobs) {
    rows.push_back({job.name(), Word(job.state()), Stages(job.spec()),
                    FormatTime(job.create_time()), absl::StrCat(job.row_count()),
                    ModelOf(job.spec())});
  }
  std::cout << FormatTable(rows);
  return absl::OkStatus();
}

absl::Status ShowJob(Session& session) {
  ASSIGN_OR_RETURN(const v1::Job job, session.client().GetJob(session.flags().names.front()));
  v1::Report report;
  if (!job.report().empty()) {
    ASSIGN_OR_RETURN(report, session.client().GetReport(job.report()));
  }
  const v1::JobSpec& spec = job.spec();
  const auto& cards = report.evaluation().scorecards();
  PrintFacts({
      {"name", job.name()},
      {"state", Word(job.state())},
      {"error", job.failure().message()},
      {"progress", job.has_end_time() ? "" : FormatActivity(ActivityOf(job))},
      {"stages", Stages(spec)},
      {"dataset", DatasetOf(spec)},
      {"model", ModelOf(job.spec())},
      {"training", report.has_training() ? DescribeTraining(report.training()) : ""},
      {"rows",
       spec.sample().has_rows() ? absl::StrCat(job.row_count(), " of ", spec.sample().rows()) : ""},
      {"seed", spec.sample().has_seed() ? absl::StrCat(spec.sample().seed()) : ""},
      {"verdict", cards.empty() ? "" : cards[0].verdict().headline()},
      {"priority", absl::StrCat(job.scheduling().priority())},
      {"device", job.scheduling().device()},
      {"failed attempts", absl::StrCat(job.failed_attempts())},
      {"created", FormatTime(job.create_time())},
      {"ended", job.has_end_time() ? FormatTime(job.end_time()) : ""},
      {"expires", job.has_expire_time() ? FormatTime(job.expire_time()) : ""},
  });
  const v1::Validation& losses =
      report.has_training() ? report.training().best() : job.progress().validation();
  if (!losses.columns().empty()) std::cout << "\n" << FormatLosses(losses);
  return absl::OkStatus();
}

absl::Status CancelJobs(Session& session) {
  for (const std::string& name : session.flags().names) {
    ASSIGN_OR_RETURN(const v1::Job job, session.client().CancelJob(name));
    session.status().Note(job.state() == v1::JOB_STATE_CANCELLED
                              ? absl::StrCat("Cancelled ", name, ".")
                              : absl::StrCat(name, " had already ", Word(job.state()), "."));
  }
  return absl::OkStatus();
}

absl::Status DeleteJobs(Session& session) { return DeleteEach(session, &Client::DeleteJob); }

absl::Status ListDatasets(Session& session) {
  ASSIGN_OR_RETURN(const std::vector<v1::Dataset> datasets, session.client().ListDatasets());
  DisplayRows rows = {{"NAME", "SIZE", "CREATED", "FILE"}};
  for (const v1::Dataset& dataset : datasets) {
    rows.push_back({dataset.name(), FormatBytes(dataset.size_bytes()),
                    FormatTime(dataset.create_time()), dataset.file_name()});
  }
  std::cout << FormatTable(rows);
  return absl::OkStatus();
}

absl::Status ShowDataset(Session& session) {
  ASSIGN_OR_RETURN(const v1::Dataset dataset,
                   session.client().GetDataset(session.flags().names.front()));
  PrintFacts({
      {"name", dataset.name()},
      {"file", dataset.file_name()},
      {"size", FormatBytes(dataset.size_bytes())},
      {"crc32c", std::format("{:08x}", dataset.crc32c())},
      {"header", dataset.read_options().no_header() ? "no" : "yes"},
      {"separator", dataset.read_options().separator()},
      {"decimal mark", dataset.read_options().decimal_mark()},
      {"date order", dataset.read_options().date_order()},
      {"encoding", dataset.read_options().encoding()},
      {"created", FormatTime(dataset.create_time())},
  });
  return absl::OkStatus();
}

absl::Status DeleteDatasets(Session& session) {
  return DeleteEach(session, &Client::DeleteDataset);
}

absl::Status ListModels(Session& session) {
  ASSIGN_OR_RETURN(const std::vector<v1::Model> models, session.client().ListModels());
  DisplayRows rows = {{"NAME", "RECIPE", "ROWS", "LOSS", "SIZE", "CREATED"}};
  for (const v1::Model& model : models) {
    rows.push_back({model.name(), model.summary().recipe(),
                    absl::StrCat(model.summary().row_count()), FormatLoss(model),
                    FormatBytes(model.size_bytes()), FormatTime(model.create_time())});
  }
  std::cout << FormatTable(rows);
  return absl::OkStatus();
}

absl::Status ShowModel(Session& session) {
  ASSIGN_OR_RETURN(const v1::Model model, session.client().GetModel(session.flags().names.front()));
  PrintFacts({
      {"name", model.name()},
      {"recipe", model.summary().recipe()},
      {"base model", model.summary().base_model()},
      {"dataset", model.dataset()},
      {"job", model.job()},
      {"rows", absl::StrCat(model.summary().row_count())},
      {"validation loss", FormatLoss(model)},
      {"size", FormatBytes(model.size_bytes())},
      {"created", FormatTime(model.create_time())},
  });
  std::cout << "\n" << FormatColumns(model.summary().layout());
  return absl::OkStatus();
}

absl::Status DeleteModels(Session& session) { return DeleteEach(session, &Client::DeleteModel); }

absl::Status ExportModel(Session& session) {
  const Flags& flags = session.flags();
  RETURN_IF_ERROR(session.client().ExportModel(flags.names.front(), flags.file));
  session.status().Note(absl::StrCat("Saved ", flags.names.front(), " in ", flags.file,
                                     ". It is as sensitive as the table that it was trained on."));
  return absl::OkStatus();
}

absl::Status ImportModel(Session& session) {
  const Flags& flags = session.flags();
  const std::string name = flags.model.empty() ? FolderName(flags.file) : flags.model;
  ASSIGN_OR_RETURN(const v1::Model model,
                   session.client().ImportModel(flags.file, ResourceName("models", name)));
  session.status().Note(absl::StrCat("Imported ", model.name(), "."));
  return absl::OkStatus();
}

}  // namespace tabgen
