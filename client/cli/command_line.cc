#include "client/cli/command_line.h"

#include <map>
#include <string>

#include "CLI/CLI.hpp"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

#include "client/cli/job_spec.h"
#include "client/library/client.h"

namespace tabgen {
namespace {

// CLI11's own conversion reads 010 as eight, and does not say what it would have taken.
template <typename Integer>
void AddNumber(CLI::App& app, const std::string& name, std::optional<Integer>& target,
               Integer least, const std::string& help) {
  const auto parse = [&target, name, least](const std::string& text) {
    if (Integer number = 0; absl::SimpleAtoi(text, &number) && number >= least) {
      target = number;
      return;
    }
    throw CLI::ValidationError(
        absl::StrCat(name, " takes a whole number, ", least, " or more, and not '", text, "'"));
  };
  app.add_option_function<std::string>(name, parse, help)->type_name("N");
}

class Parser {
 public:
  Parser() {
    app_.set_version_flag("--version", "tabgen-client " TABGEN_VERSION);
    flags_.server = ClientOptions().server;
    AddText(app_, "--server", "HOST:PORT", flags_.server, "The server")
        ->envname("TABGEN_SERVER")
        ->capture_default_str();
    app_.fallthrough();  // --server may also follow the command.
    app_.require_subcommand(0, 1);
    DeclareSubmit();
    DeclareSample();
    DeclareProfile();
    CLI::App& jobs = DeclareCollection("jobs", ListJobs, ShowJob, DeleteJobs);
    AddNames(Add(jobs, "watch", WatchJob, "Follow a job, with each column's loss"), "jobs", 1);
    AddNames(Add(jobs, "cancel", CancelJobs, "Cancel jobs"), "jobs", kAnyNumber);
    CLI::App& fetch = Add(jobs, "fetch", FetchJob, "Wait for a job and write its rows");
    AddNames(fetch, "jobs", 1);
    AddOut(fetch);
    DeclareCollection("datasets", ListDatasets, ShowDataset, DeleteDatasets);
    DeclareCollection("models", ListModels, ShowModel, DeleteModels);
  }

  absl::StatusOr<Invocation> Parse(int argc, const char* const* argv) {
    std::string problem = "name a command: submit, sample, profile, jobs, datasets or models";
    try {
      app_.parse(argc, argv);
      if (&Chosen() != &app_)
        return Invocation{.command = commands_.at(&Chosen()), .flags = flags_};
    } catch (const CLI::Success& request) {
      app_.exit(request);
      return Invocation();
    } catch (const CLI::ParseError& error) {
      problem = absl::StripPrefix(error.what(), app_.get_name() + ": ");
    }
    std::string command;
    for (const CLI::App* app = &Chosen(); app != nullptr; app = app->get_parent()) {
      command.insert(0, app->get_name() + " ");
    }
    return absl::InvalidArgumentError(absl::StrCat(problem, "; see ", command, "--help"));
  }

 private:
  static constexpr int kAnyNumber = -1;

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

  static CLI::Option* AddText(CLI::App& app, const std::string& name, const std::string& kind,
                              std::string& target, const std::string& help) {
    return app.add_option(name, target, help)->type_name(kind);
  }

  void AddNames(CLI::App& app, const std::string& collection, int most) {
    const auto keep = [this, collection](const std::vector<std::string>& names) {
      for (const std::string& name : names) flags_.names.push_back(ResourceName(collection, name));
      return true;
    };
    app.add_option("NAME", CLI::callback_t(keep), absl::StrCat("An ID, or ", collection, "/ID"))
        ->expected(1, most)
        ->allow_extra_args(most == kAnyNumber)
        ->required();
  }

  void AddInput(CLI::App& app) {
    AddText(app, "FILE", "", flags_.file, "The table")->required();
    app.add_flag("--no-header", flags_.no_header, "The first line is a row like any other");
    AddText(app, "--separator", "CHAR", flags_.separator, "Between cells, or `tab` [inferred]");
    AddText(app, "--decimal-mark", "CHAR", flags_.decimal_mark, "`.` or `,` [inferred]");
    app.add_option("--type", flags_.types, "category, integer, decimal or boolean [inferred]")
        ->type_name("COLUMN=TYPE")
        ->allow_extra_args(false);
  }

  CLI::Option* AddOut(CLI::App& app) {
    return AddText(app, "--out", "FILE", flags_.out,
                   ".csv, .tsv, .txt, .jsonl, .arrow or .arrows [standard output]");
  }

  void AddSampling(CLI::App& app, int64_t least_rows, const std::string& rows_help) {
    AddNumber(app, "--rows", flags_.rows, least_rows, rows_help + " [as many as the input had]");
    AddNumber(app, "--seed", flags_.seed, uint64_t{0},
              "The same seed gives the same rows [random]");
    CLI::Option* out = AddOut(app);
    app.add_flag("--detach", flags_.detach, "Print the job's name and do not wait")->excludes(out);
  }

  void DeclareSubmit() {
    CLI::App& app =
        Add(app_, "submit", Submit, "Upload a table, train a model on it and sample rows");
    AddInput(app);
    AddText(app, "--recipe", "NAME", flags_.recipe, "How to train [lora]");
    AddText(app, "--base-model", "NAME|DIR", flags_.base_model,
            "A Hugging Face name, or a checkpoint folder [the recipe's]");
    AddText(app, "--spec", "FILE", flags_.spec_file, "A JobSpec as JSON, which flags override");
    AddText(app, "--model", "NAME", flags_.model, "What to call the model [a random ID]");
    AddText(app, "--max-time", "TIME", flags_.max_time, "Longest time to train, such as 10m");
    AddNumber(app, "--epochs", flags_.epochs, 1, "Most passes over the table [the recipe's]");
    AddSampling(app, 0, "Rows to sample, or 0 to train only");
  }

  void DeclareSample() {
    CLI::App& app = Add(app_, "sample", Sample, "Sample rows from a trained model");
    AddNames(app, "models", 1);
    AddSampling(app, 1, "Rows to sample");
  }

  void DeclareProfile() {
    CLI::App& app = Add(app_, "profile", ProfileFile, "Show a table's types and dependencies");
    AddInput(app);
    app.add_flag("--json", flags_.json, "Print JSON, with every dependency");
  }

  CLI::App& DeclareCollection(const std::string& name, Command list, Command show, Command remove) {
    CLI::App& app = Add(app_, name, list, "List or manage " + name);
    Add(app, "list", list, "List them, newest first (the default)");
    AddNames(Add(app, "show", show, "Show one in full"), name, 1);
    AddNames(Add(app, "delete", remove, "Delete " + name), name, kAnyNumber);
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
