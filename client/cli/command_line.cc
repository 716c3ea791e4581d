#include "client/cli/command_line.h"

#include <map>
#include <string>

#include "CLI/CLI.hpp"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

#include "client/cli/spec/field_text.h"
#include "client/cli/spec/job_spec.h"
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

CLI::Option* AddText(CLI::App& app, const std::string& name, const std::string& kind,
                     std::string& target, const std::string& help) {
  return app.add_option(name, target, help)->type_name(kind);
}

// Takes one value each time, as it is: CLI11's own conversion would split `[a,b]`.
CLI::Option* AddRepeated(CLI::App& app, const std::string& name, const std::string& kind,
                         std::vector<std::string>& target, const std::string& help) {
  const auto keep = [&target](const std::string& text) { target.push_back(text); };
  return app.add_option_function<std::string>(name, keep, help)
      ->type_name(kind)
      ->trigger_on_parse();
}

// The options that follow are listed under `heading`.
void StartGroup(CLI::App& app, const std::string& heading) {
  app.option_defaults()->group(heading);
}

class Parser {
 public:
  Parser() {
    app_.set_version_flag("--version", "tabgen-client " TABGEN_VERSION);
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
    AddConnection();
  }

  absl::StatusOr<Invocation> Parse(int argc, const char* const* argv) {
    std::string problem =
        "name a command: submit, sample, impute, profile, evaluate, jobs, datasets or models";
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

  // A flag for the spec's field at `path`.
  void AddSetting(CLI::App& app, const std::string& name, const std::string& kind,
                  const std::string& path, const std::string& help) {
    const auto keep = [this, name, path](const std::string& text) {
      flags_.settings.push_back({.flag = name, .path = path, .text = text});
    };
    app.add_option_function<std::string>(name, keep, help)->type_name(kind);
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

  void AddConnection() {
    ChannelOptions& channel = flags_.channel;
    channel.address = kDefaultServer;
    StartGroup(app_, "CONNECTION");
    AddText(app_, "--server", "HOST:PORT", channel.address, "The server")
        ->envname("TABGEN_SERVER")
        ->capture_default_str();
    app_.add_flag("--tls", channel.tls, "Use TLS, and trust the usual authorities")
        ->envname("TABGEN_TLS");
    AddText(app_, "--tls-ca", "FILE", channel.tls_files.authority,
            "Use TLS, and trust these authorities")
        ->envname("TABGEN_TLS_CA");
    AddText(app_, "--tls-cert", "FILE", channel.tls_files.certificate,
            "A certificate, for mutual TLS")
        ->envname("TABGEN_TLS_CERT");
    AddText(app_, "--tls-key", "FILE", channel.tls_files.key, "The certificate's private key")
        ->envname("TABGEN_TLS_KEY");
    AddText(app_, "--token-file", "FILE", flags_.token_file,
            "A file with a bearer token [the token in TABGEN_TOKEN]")
        ->envname("TABGEN_TOKEN_FILE");
    app_.add_flag("--insecure", channel.insecure, "Send the token to another machine without TLS");
    // Declared only so that the error for an unknown option does not repeat the token.
    const auto refuse = [](const std::string& /*token*/) {
      throw CLI::ValidationError(
          "other users can read a command line, so give the token in TABGEN_TOKEN or --token-file");
    };
    app_.add_option_function<std::string>("--token", refuse)->group("");
  }

  void AddFile(CLI::App& app) {
    AddText(app, "FILE", "", flags_.file, "The table: a path, or s3://BUCKET/KEY")->required();
  }

  void AddSpec(CLI::App& app) {
    AddText(app, "--spec", "FILE", flags_.spec_file,
            "A job spec in YAML or JSON. Flags override it");
  }

  void AddReading(CLI::App& app) {
    StartGroup(app, "READING");
    app.add_flag("--no-header", flags_.no_header, "The first line is a row like any other");
    AddText(app, "--separator", "CHAR", flags_.separator, "Between cells, or `tab` [inferred]");
    AddText(app, "--decimal-mark", "CHAR", flags_.decimal_mark, "`.` or `,` [inferred]");
    AddText(app, "--date-order", "ORDER", flags_.date_order, "dmy or mdy [inferred]");
    AddText(app, "--encoding", "NAME", flags_.encoding, "Such as windows-1252 or utf-16 [utf-8]");
  }

  void AddColumns(CLI::App& app) {
    StartGroup(app, "COLUMNS");
    AddRepeated(app, "--type", "COLUMN=TYPE", flags_.types,
                EnumWords(*v1::ColumnType_descriptor()) + " [inferred]");
    AddRepeated(app, "--drop", "COLUMN", flags_.dropped_columns, "Leave a column out");
    AddRepeated(app, "--public", "COLUMN", flags_.public_columns,
                "Its values are no secret, so rare ones may be reproduced");
    AddSetting(app, "--privacy-threshold", "N", "train.table.privacy_threshold",
               "Never reproduce a value that fewer rows hold [5]");
    AddSetting(app, "--order", "ORDER", "train.table.order",
               EnumWords(*v1::ColumnOrder_descriptor()) + " [the recipe's]");
  }

  void AddTraining(CLI::App& app) {
    StartGroup(app, "TRAINING (the recipe chooses what is left out)");
    AddText(app, "--model", "NAME", flags_.model, "What to call the model [a random ID]");
    AddSetting(app, "--recipe", "NAME", "train.recipe", "lora, fast, paft, tabby or great [lora]");
    AddSetting(app, "--base-model", "NAME|DIR", "train.base_model",
               "A Hugging Face name, or a checkpoint folder");
    AddSetting(app, "--max-time", "TIME", "train.max_time", "Longest time to train, such as 10m");
    AddNumber(app, "--epochs", flags_.epochs, 1, "Most passes over the table");
    AddSetting(app, "--batch-rows", "N", "train.batch_rows", "Rows in each step");
    AddRepeated(app, "--learning-rate", "R[,R...]", flags_.learning_rates,
                "The peak rate. Of several, the best on held-out rows counts");
    AddSetting(app, "--row-encoding", "NAME", "train.method.encoding",
               EnumWords(*v1::RowEncoding_descriptor()));
    AddSetting(app, "--experts", "NAME", "train.method.experts",
               EnumWords(*v1::Experts_descriptor()));
    AddSetting(app, "--tuning", "NAME", "train.method.tuning", EnumWords(*v1::Tuning_descriptor()));
    AddSetting(app, "--lora-rank", "N", "train.lora_rank", "Rank of the LoRA matrices");
    AddSetting(app, "--temperature", "T", "train.method.temperature",
               "Below 1, sampling favours likely values");
  }

  void AddSeed(CLI::App& app) {
    AddNumber(app, "--seed", flags_.seed, uint64_t{0}, "The same seed gives the same result");
  }

  void AddSampling(CLI::App& app, int64_t least_rows, const std::string& rows_help) {
    StartGroup(app, "SAMPLING");
    AddNumber(app, "--rows", flags_.rows, least_rows, rows_help + " [as many as the input had]");
    AddSeed(app);
    AddRepeated(app, "--where", "CONDITION", flags_.conditions,
                "Such as 'city=Paris', 'city!=Paris', 'city in (Paris, Rome)', 'age>=30' or "
                "'30<=age<40'");
    AddText(app, "--balance", "COLUMN", flags_.balance, "Give its values equal shares");
    AddRepeated(app, "--share", "VALUE=SHARE", flags_.shares,
                "Give one of them this share instead, such as yes=0.3");
  }

  void AddOutput(CLI::App& app) {
    StartGroup(app, "OUTPUT");
    AddText(app, "--out", "FILE", flags_.out,
            "A path or s3://BUCKET/KEY that ends in .csv, .tsv, .jsonl or .json, also with .gz, "
            "or in .parquet or .arrow [standard output]");
    AddText(app, "--format", "EXTENSION", flags_.format,
            "For standard output, such as jsonl [the input's if that is text, else csv]");
  }

  void AddReports(CLI::App& app) {
    StartGroup(app, "REPORT");
    AddRepeated(app, "--report", "FILE", flags_.reports, "Write the scores to .html or .json");
    AddRepeated(app, "--require", "KEY>=X", flags_.requirements,
                "Exit with 3 unless so, such as 'shape>=0.95', 'memorised<=0.05' or 'grade>=fair'");
  }

  void AddScoring(CLI::App& app) {
    AddReports(app);
    AddSetting(app, "--target", "COLUMN", "evaluate.target", "Also score learners that predict it");
    AddRepeated(app, "--metric", "NAME", flags_.metrics, "Compute only this, such as shape [all]");
  }

  void AddScheduling(CLI::App& app) {
    StartGroup(app, "SCHEDULING");
    AddNumber(app, "--priority", flags_.priority, -100, "From -100 to 100. Higher goes first [0]");
    AddText(app, "--device", "cpu|cuda", flags_.device, "Run only on such workers [any]");
    app.add_option("--memory", flags_.memory_bytes, "Least memory of a worker, such as 8GiB")
        ->transform(CLI::AsSizeValue(false).description(""))
        ->type_name("SIZE");
  }

  // `results` are the options that make sense only for a client that waits.
  void AddDetach(CLI::App& app, const std::vector<std::string>& results) {
    CLI::Option* detach =
        app.add_flag("--detach", flags_.detach, "Print the job's name and do not wait");
    for (const std::string& result : results) detach->excludes(result);
  }

  void DeclareSubmit() {
    CLI::App& app =
        Add(app_, "submit", Submit, "Upload a table, train a model on it and sample rows");
    AddFile(app);
    AddSpec(app);
    AddSampling(app, 0, "Rows to sample, or 0 to train only");
    AddOutput(app);
    AddScoring(app);
    app.add_flag("--evaluate", flags_.evaluate, "Score the rows, as the options above also do");
    AddReading(app);
    AddColumns(app);
    AddTraining(app);
    AddScheduling(app);
    AddDetach(app, {"--out", "--format", "--report", "--require"});
  }

  void DeclareSample() {
    CLI::App& app = Add(app_, "sample", Sample, "Sample rows from a trained model");
    AddNames(app, "models", 1);
    AddSpec(app);
    AddSampling(app, 1, "Rows to sample");
    AddOutput(app);
    AddScheduling(app);
    AddDetach(app, {"--out", "--format"});
  }

  void DeclareImpute() {
    CLI::App& app =
        Add(app_, "impute", Impute, "Fill a table's missing cells. The output holds real data");
    AddNames(app, "models", 1);
    AddFile(app);
    app.add_flag("--draw", flags_.draw, "Draw each cell at random, and not the best guess");
    AddSeed(app);
    AddOutput(app);
    AddReading(app);
    AddScheduling(app);
  }

  void DeclareProfile() {
    CLI::App& app = Add(app_, "profile", ProfileFile, "Show a table's types and dependencies");
    AddFile(app);
    AddSpec(app);
    app.add_flag("--json", flags_.json, "Print JSON, with every dependency");
    AddText(app, "--write-spec", "FILE", flags_.write_spec, "Write a YAML spec to edit");
    AddReading(app);
    AddColumns(app);
    AddScheduling(app);
  }

  void DeclareEvaluate() {
    CLI::App& app = Add(app_, "evaluate", Evaluate, "Score synthetic rows from any tool");
    AddText(app, "--real", "FILE", flags_.file, "The rows that the generator saw")->required();
    app.add_option("--synthetic", flags_.synthetic_files, "The files to score")
        ->type_name("FILE")
        ->required();
    AddText(app, "--holdout", "FILE", flags_.holdout_file, "Real rows that it did not see");
    AddSpec(app);
    AddSeed(app);
    AddScoring(app);
    AddReading(app);
    AddColumns(app);
    AddScheduling(app);
  }

  void DeclareJobs() {
    CLI::App& jobs = DeclareCollection("jobs", ListJobs, ShowJob, DeleteJobs);
    AddNames(Add(jobs, "watch", WatchJob, "Follow a job, with each column's loss"), "jobs", 1);
    AddNames(Add(jobs, "cancel", CancelJobs, "Cancel jobs"), "jobs", kAnyNumber);
    CLI::App& fetch = Add(jobs, "fetch", FetchJob, "Wait for a job, and write its rows and report");
    AddNames(fetch, "jobs", 1);
    AddOutput(fetch);
    AddReports(fetch);
  }

  void DeclareModels() {
    CLI::App& models = DeclareCollection("models", ListModels, ShowModel, DeleteModels);
    CLI::App& save = Add(models, "export", ExportModel, "Save a model, to move it elsewhere");
    AddNames(save, "models", 1);
    AddText(save, "DIR", "", flags_.file, "A new folder")->required();
    CLI::App& load = Add(models, "import", ImportModel, "Store an exported model");
    AddText(load, "DIR", "", flags_.file, "The folder that `export` wrote")->required();
    AddText(load, "--model", "NAME", flags_.model, "What to call it [the folder's name]");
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
