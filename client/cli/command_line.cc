#include "client/cli/command_line.h"

#include <map>
#include <string>

#include "CLI/CLI.hpp"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

#include "client/cli/options.h"

namespace tabgen {
namespace {

constexpr const char* kNameACommand =
    "name a command: submit, sample, impute, profile, evaluate, jobs, datasets or models";

constexpr const char* kFooter = R"(With tabgen-server running, for example:
tabgen-client submit table.csv --recipe fast --model mine --out synthetic.csv
tabgen-client sample mine --rows 1000 --where 'city=Paris'
Each command has --help.)";

class Parser {
 public:
  Parser() {
    app_.set_version_flag("--version", "tabgen-client " TABGEN_VERSION);
    app_.footer("For --server and the other options to connect with, see tabgen-client --help.");
    app_.fallthrough();  // The connection's options may also follow the command.
    app_.require_subcommand(0, 1);
    DeclareSubmit();
    DeclareSample();
    DeclareImpute();
    DeclareProfile();
    DeclareEvaluate();
    DeclareJobs();
    DeclareCollection("datasets", ListDatasets, ShowDataset, DeleteDatasets);
    DeclareModels();
    app_.footer(kFooter);  // The commands have inherited the other by now.
    AddConnection(app_, flags_);
  }

  absl::StatusOr<Invocation> Parse(int argc, const char* const* argv) {
    std::string problem = kNameACommand;
    try {
      app_.parse(argc, argv);
      if (&Chosen() != &app_)
        return Invocation{.command = commands_.at(&Chosen()), .flags = flags_};
    } catch (const CLI::Success& request) {
      app_.exit(request);
      return Invocation();
    } catch (const CLI::ParseError& error) {
      problem = absl::StripPrefix(error.what(), app_.get_name() + ": ");
      if (&Chosen() == &app_) absl::StrAppend(&problem, "; ", kNameACommand);
    }
    std::string command;
    for (const CLI::App* app = &Chosen(); app != nullptr; app = app->get_parent()) {
      command.insert(0, app->get_name() + " ");
    }
    return absl::InvalidArgumentError(absl::StrCat(problem, "; see ", command, "--help"));
  }

 private:
  const CLI::App& Chosen() const {
    const CLI::App* app = &app_;
    while (!app->get_subcommands().empty()) app = app->get_subcommands().front();
    return *app;
  }

  CLI::App& Add(CLI::App& parent, const std::string& name, Command command,
                const std::string& help) {
    CLI::App* app = parent.add_subcommand(name, help);
    commands_[app] = command;
    return *app;
  }

  void DeclareSubmit() {
    CLI::App& app =
        Add(app_, "submit", Submit, "Upload a table, train a model on it and sample rows");
    AddFile(app, flags_);
    AddSpec(app, flags_);
    AddSampling(app, flags_, 0, "Rows to sample, or 0 to train only");
    AddOutput(app, flags_);
    AddScoring(app, flags_);
    app.add_flag("--evaluate", flags_.evaluate, "Score the rows, as the options above also do");
    AddReading(app, flags_);
    AddColumns(app, flags_);
    AddTraining(app, flags_);
    AddScheduling(app, flags_);
    AddDetach(app, flags_, {"--out", "--format", "--report", "--require"});
  }

  void DeclareSample() {
    CLI::App& app = Add(app_, "sample", Sample, "Sample rows from a trained model");
    AddNames(app, flags_, "models", Names::kOne);
    AddSpec(app, flags_);
    AddSampling(app, flags_, 1, "Rows to sample");
    AddOutput(app, flags_);
    AddScheduling(app, flags_);
    AddDetach(app, flags_, {"--out", "--format"});
  }

  void DeclareImpute() {
    CLI::App& app =
        Add(app_, "impute", Impute, "Fill a table's missing cells. The output holds real data");
    AddNames(app, flags_, "models", Names::kOne);
    AddFile(app, flags_);
    app.add_flag("--draw", flags_.draw, "Draw each cell at random, and not the best guess");
    AddSeed(app, flags_);
    AddOutput(app, flags_);
    AddReading(app, flags_);
    AddScheduling(app, flags_);
  }

  void DeclareProfile() {
    CLI::App& app = Add(app_, "profile", ProfileFile, "Show a table's types and dependencies");
    AddFile(app, flags_);
    AddSpec(app, flags_);
    app.add_flag("--json", flags_.json, "Print JSON, with every dependency");
    AddPath(app, "--write-spec", "FILE", flags_.write_spec, "Write a YAML spec to edit");
    AddReading(app, flags_);
    AddColumns(app, flags_);
    AddScheduling(app, flags_);
  }

  void DeclareEvaluate() {
    CLI::App& app = Add(app_, "evaluate", Evaluate, "Score synthetic rows from any tool");
    AddFilesToCompare(app, flags_);
    AddSpec(app, flags_);
    AddSeed(app, flags_);
    AddScoring(app, flags_);
    AddReading(app, flags_);
    AddColumns(app, flags_);
    AddScheduling(app, flags_);
  }

  void DeclareJobs() {
    CLI::App& jobs = DeclareCollection("jobs", ListJobs, ShowJob, DeleteJobs);
    AddNames(Add(jobs, "watch", WatchJob, "Follow a job, with each column's loss"), flags_, "jobs",
             Names::kOne);
    AddNames(Add(jobs, "cancel", CancelJobs, "Cancel jobs"), flags_, "jobs", Names::kMany);
    CLI::App& fetch = Add(jobs, "fetch", FetchJob, "Wait for a job, and write its rows and report");
    AddNames(fetch, flags_, "jobs", Names::kOne);
    AddOutput(fetch, flags_);
    AddReports(fetch, flags_);
  }

  void DeclareModels() {
    CLI::App& models = DeclareCollection("models", ListModels, ShowModel, DeleteModels);
    CLI::App& save = Add(models, "export", ExportModel, "Save a model, to move it elsewhere");
    AddNames(save, flags_, "models", Names::kOne);
    AddPath(save, "DIR", "", flags_.file, "A new folder")->required();
    CLI::App& load = Add(models, "import", ImportModel, "Store an exported model");
    AddPath(load, "DIR", "", flags_.file, "The folder that `export` wrote")->required();
    AddText(load, "--model", "NAME", flags_.model, "What to call it [the folder's name]");
  }

  CLI::App& DeclareCollection(const std::string& name, Command list, Command show, Command remove) {
    CLI::App& app = Add(app_, name, list, "List or manage " + name);
    Add(app, "list", list, "List them, newest first (the default)");
    AddNames(Add(app, "show", show, "Show one in full"), flags_, name, Names::kOne);
    AddNames(Add(app, "delete", remove, "Delete " + name), flags_, name, Names::kMany);
    return app;
  }

  CLI::App app_{"Makes synthetic tables with a tabgen server.", "tabgen-client"};
  Flags flags_;
  std::map<const CLI::App*, Command> commands_;
};

}  // namespace

absl::StatusOr<Invocation> ParseCommandLine(int argc, const char* const* argv) {
  return Parser().Parse(argc, argv);
}

}  // namespace tabgen
