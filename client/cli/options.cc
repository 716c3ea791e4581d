#include "client/cli/options.h"

#include <optional>

#include "CLI/CLI.hpp"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "utf8_validity.h"

#include "client/cli/paths.h"
#include "client/cli/spec/field_text.h"
#include "client/cli/spec/job_spec.h"
#include "client/library/client.h"

namespace tabgen {
namespace {

// These return what is wrong with a value. A request can hold no text but UTF-8.
std::string CheckText(const std::string& text) {
  return utf8_range::IsStructurallyValid(text) ? "" : "the value is not UTF-8 text";
}

std::string CheckPath(const std::string& path) { return IsInBucket(path) ? CheckText(path) : ""; }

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

// Takes one value each time, as it is: CLI11's own conversion would split `[a,b]`.
CLI::Option* AddRepeated(CLI::App& app, const std::string& name, const std::string& kind,
                         std::vector<std::string>& target, const std::string& help) {
  const auto keep = [&target](const std::string& text) { target.push_back(text); };
  return app.add_option_function<std::string>(name, keep, help)
      ->type_name(kind)
      ->check(CheckText)
      ->trigger_on_parse();
}

// The options that follow are listed under `heading`.
void StartGroup(CLI::App& app, const std::string& heading) {
  app.option_defaults()->group(heading);
}

// A flag for the spec's field at `path`.
void AddSetting(CLI::App& app, Flags& flags, const std::string& name, const std::string& kind,
                const std::string& path, const std::string& help) {
  const auto keep = [&flags, name, path](const std::string& text) {
    flags.settings.push_back({.flag = name, .path = path, .text = text});
  };
  app.add_option_function<std::string>(name, keep, help)->type_name(kind);
}

}  // namespace

CLI::Option* AddText(CLI::App& app, const std::string& name, const std::string& kind,
                     std::string& target, const std::string& help) {
  return app.add_option(name, target, help)->type_name(kind)->check(CheckText);
}

CLI::Option* AddPath(CLI::App& app, const std::string& name, const std::string& kind,
                     std::string& target, const std::string& help) {
  return app.add_option(name, target, help)->type_name(kind)->check(CheckPath);
}

void AddNames(CLI::App& app, Flags& flags, const std::string& collection, Names count) {
  const auto keep = [&flags, collection](const std::vector<std::string>& names) {
    for (const std::string& name : names) flags.names.push_back(ResourceName(collection, name));
    return true;
  };
  app.add_option(absl::AsciiStrToUpper(absl::StripSuffix(collection, "s")), CLI::callback_t(keep),
                 absl::StrCat("An ID, or ", collection, "/ID"))
      ->expected(1, count == Names::kMany ? -1 : 1)
      ->allow_extra_args(count == Names::kMany)
      ->required();
}

void AddConnection(CLI::App& app, Flags& flags) {
  ChannelOptions& channel = flags.channel;
  channel.address = kDefaultServer;
  StartGroup(app, "CONNECTION");
  AddText(app, "--server", "HOST:PORT", channel.address, "The server")
      ->envname("TABGEN_SERVER")
      ->capture_default_str();
  app.add_flag("--tls", channel.tls, "Use TLS, and trust the usual authorities")
      ->envname("TABGEN_TLS");
  AddPath(app, "--tls-ca", "FILE", channel.tls_files.authority,
          "Use TLS, and trust these authorities")
      ->envname("TABGEN_TLS_CA");
  AddPath(app, "--tls-cert", "FILE", channel.tls_files.certificate, "A certificate, for mutual TLS")
      ->envname("TABGEN_TLS_CERT");
  AddPath(app, "--tls-key", "FILE", channel.tls_files.key, "The certificate's private key")
      ->envname("TABGEN_TLS_KEY");
  AddPath(app, "--token-file", "FILE", flags.token_file,
          "A file with a bearer token [the token in TABGEN_TOKEN]")
      ->envname("TABGEN_TOKEN_FILE");
  app.add_flag("--insecure", channel.insecure, "Send the token to another machine without TLS");
  // Declared only so that the error for an unknown option does not repeat the token.
  const auto refuse = [](const std::string& /*token*/) {
    throw CLI::ValidationError(
        "other users can read a command line, so give the token in TABGEN_TOKEN or --token-file");
  };
  app.add_option_function<std::string>("--token", refuse)->group("");
}

void AddFile(CLI::App& app, Flags& flags) {
  AddPath(app, "FILE", "", flags.file,
          "The table: a CSV, JSON, Parquet or Arrow file, s3://BUCKET/KEY, or - for CSV on "
          "standard input")
      ->required();
}

void AddFilesToCompare(CLI::App& app, Flags& flags) {
  AddPath(app, "--real", "FILE", flags.file, "The rows that the generator saw")->required();
  app.add_option("--synthetic", flags.synthetic_files, "The files to score")
      ->type_name("FILE")
      ->check(CheckPath)
      ->required();
  AddPath(app, "--holdout", "FILE", flags.holdout_file, "Real rows that it did not see");
}

void AddSpec(CLI::App& app, Flags& flags) {
  AddPath(app, "--spec", "FILE", flags.spec_file, "A job spec in YAML or JSON. Flags override it");
}

void AddReading(CLI::App& app, Flags& flags) {
  StartGroup(app, "READING");
  app.add_flag("--no-header", flags.no_header, "The first line is a row like any other");
  AddText(app, "--separator", "CHAR", flags.separator, "Between cells, or `tab` [inferred]");
  AddText(app, "--decimal-mark", "CHAR", flags.decimal_mark, "`.` or `,` [inferred]");
  AddText(app, "--date-order", "ORDER", flags.date_order, "dmy or mdy [inferred]");
  AddText(app, "--encoding", "NAME", flags.encoding, "Such as windows-1252 or utf-16 [utf-8]");
}

void AddColumns(CLI::App& app, Flags& flags) {
  StartGroup(app, "COLUMNS");
  AddRepeated(app, "--type", "COLUMN=TYPE", flags.types,
              EnumWords(*v1::ColumnType_descriptor()) + " [inferred]");
  AddRepeated(app, "--drop", "COLUMN", flags.dropped_columns, "Leave a column out");
  AddRepeated(app, "--public", "COLUMN", flags.public_columns,
              "Its values are no secret, so rare ones may be reproduced");
  AddSetting(app, flags, "--privacy-threshold", "N", "train.table.privacy_threshold",
             "Never reproduce a value that fewer rows hold [5]");
  AddSetting(app, flags, "--order", "ORDER", "train.table.order",
             EnumWords(*v1::ColumnOrder_descriptor()) + " [the recipe's]");
}

void AddTraining(CLI::App& app, Flags& flags) {
  StartGroup(app, "TRAINING (the recipe chooses what is left out)");
  AddText(app, "--model", "NAME", flags.model, "What to call the model [a random ID]");
  AddSetting(app, flags, "--recipe", "NAME", "train.recipe",
             "lora, fast, paft, tabby or great [lora]");
  AddSetting(app, flags, "--base-model", "NAME|DIR", "train.base_model",
             "A Hugging Face name, or a checkpoint folder");
  AddSetting(app, flags, "--max-time", "TIME", "train.max_time",
             "Longest time to train, such as 10m");
  AddNumber(app, "--epochs", flags.epochs, 1, "Most passes over the table");
  AddSetting(app, flags, "--batch-rows", "N", "train.batch_rows", "Rows in each step");
  AddRepeated(app, "--learning-rate", "R[,R...]", flags.learning_rates,
              "The peak rate. Of several, the best on held-out rows counts");
  AddSetting(app, flags, "--row-encoding", "NAME", "train.method.encoding",
             EnumWords(*v1::RowEncoding_descriptor()));
  AddSetting(app, flags, "--experts", "NAME", "train.method.experts",
             EnumWords(*v1::Experts_descriptor()));
  AddSetting(app, flags, "--tuning", "NAME", "train.method.tuning",
             EnumWords(*v1::Tuning_descriptor()));
  AddSetting(app, flags, "--lora-rank", "N", "train.lora_rank", "Rank of the LoRA matrices");
  AddSetting(app, flags, "--temperature", "T", "train.method.temperature",
             "Below 1, sampling favours likely values");
}

void AddSeed(CLI::App& app, Flags& flags) {
  AddNumber(app, "--seed", flags.seed, uint64_t{0}, "The same seed gives the same result");
}

void AddSampling(CLI::App& app, Flags& flags, int64_t least_rows, const std::string& rows_help) {
  StartGroup(app, "SAMPLING");
  AddNumber(app, "--rows", flags.rows, least_rows, rows_help + " [as many as the input had]");
  AddSeed(app, flags);
  AddRepeated(app, "--where", "CONDITION", flags.conditions,
              "Such as 'city=Paris', 'city!=Paris', 'city in (Paris, Rome)', 'age>=30' or "
              "'30<=age<40'");
  AddText(app, "--balance", "COLUMN", flags.balance, "Give its values equal shares");
  AddRepeated(app, "--share", "VALUE=SHARE", flags.shares,
              "Give one of them this share instead, such as yes=0.3");
}

void AddOutput(CLI::App& app, Flags& flags) {
  StartGroup(app, "OUTPUT");
  AddPath(app, "--out", "FILE", flags.out,
          "A path or s3://BUCKET/KEY that ends in .csv, .tsv, .jsonl or .json, also with .gz, "
          "or in .parquet or .arrow [standard output]");
  AddText(app, "--format", "EXTENSION", flags.format,
          "For standard output, such as jsonl [the input's if that is text, else csv]");
}

void AddReports(CLI::App& app, Flags& flags) {
  StartGroup(app, "REPORT");
  AddRepeated(app, "--report", "FILE", flags.reports, "Write the scores to .html or .json");
  AddRepeated(app, "--require", "KEY>=X", flags.requirements,
              "Exit with 3 unless so, such as 'shape>=0.95', 'memorised<=0.05' or 'grade>=fair'");
}

void AddScoring(CLI::App& app, Flags& flags) {
  AddReports(app, flags);
  AddSetting(app, flags, "--target", "COLUMN", "evaluate.target",
             "Also score learners that predict it");
  AddRepeated(app, "--metric", "NAME", flags.metrics, "Compute only this, such as shape [all]");
}

void AddScheduling(CLI::App& app, Flags& flags) {
  StartGroup(app, "SCHEDULING");
  AddNumber(app, "--priority", flags.priority, -100, "From -100 to 100. Higher goes first [0]");
  AddText(app, "--device", "cpu|cuda", flags.device, "Run only on such workers [any]");
  app.add_option("--memory", flags.memory_bytes, "Least memory of a worker, such as 8GiB")
      ->transform(CLI::AsSizeValue(false).description(""))
      ->type_name("SIZE");
}

void AddDetach(CLI::App& app, Flags& flags, const std::vector<std::string>& results) {
  CLI::Option* detach =
      app.add_flag("--detach", flags.detach, "Print the job's name and do not wait");
  for (const std::string& result : results) detach->excludes(result);
}

}  // namespace tabgen
