#include "client/cli/spec/job_spec.h"

#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"

#include "client/cli/printable.h"
#include "client/cli/spec/condition_text.h"
#include "client/cli/spec/field_text.h"
#include "client/cli/spec/spec_file.h"
#include "core/quoted.h"
#include "core/status_macros.h"

namespace tabgen {
namespace {

absl::Status SetColumns(const Flags& flags, v1::TableSpec& table) {
  for (const std::string& assignment : flags.types) {
    // A column's name may hold `=`, and a type's does not.
    const size_t equals = assignment.rfind('=');
    if (equals == std::string::npos) {
      return absl::InvalidArgumentError(
          absl::StrCat("--type takes COLUMN=TYPE, and not ", Quoted(assignment)));
    }
    RETURN_IF_ERROR(SetFieldAt(ColumnNamed(table, assignment.substr(0, equals)), "type",
                               assignment.substr(equals + 1), "--type"));
  }
  for (const std::string& name : flags.dropped_columns) ColumnNamed(table, name).set_drop(true);
  for (const std::string& name : flags.public_columns) ColumnNamed(table, name).set_is_public(true);
  return absl::OkStatus();
}

absl::Status SetTraining(const Flags& flags, v1::TrainSpec& train) {
  if (!flags.model.empty()) train.set_model(flags.model);
  if (!train.model().empty()) train.set_model(ResourceName("models", train.model()));
  if (flags.epochs) train.set_epochs(*flags.epochs);
  if (flags.seed) train.set_seed(*flags.seed);
  if (flags.learning_rates.empty()) return absl::OkStatus();
  const std::vector<std::string> rates =
      absl::StrSplit(absl::StrJoin(flags.learning_rates, ","), ',');
  train.clear_learning_rate();
  train.mutable_method()->clear_learning_rates();
  for (const std::string& rate : rates) {
    RETURN_IF_ERROR(SetFieldAt(train, rates.size() > 1 ? "method.learning_rates" : "learning_rate",
                               rate, "--learning-rate"));
  }
  return absl::OkStatus();
}

absl::Status SetSampling(const Flags& flags, v1::SampleSpec& sample) {
  if (flags.rows) sample.set_rows(*flags.rows);
  if (flags.seed) sample.set_seed(*flags.seed);
  for (const std::string& condition : flags.conditions) {
    ASSIGN_OR_RETURN(*sample.add_where(), ParseCondition(condition));
  }
  if (!flags.balance.empty()) {
    sample.clear_balance();
    sample.mutable_balance()->set_column(flags.balance);
  }
  if (flags.shares.empty()) return absl::OkStatus();
  if (!sample.has_balance()) {
    return absl::InvalidArgumentError("--share is for one column's values; name it with --balance");
  }
  sample.mutable_balance()->clear_shares();
  for (const std::string& share : flags.shares) {
    ASSIGN_OR_RETURN(*sample.mutable_balance()->add_shares(), ParseShare(share));
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::JobSpec> WholeSpecFrom(const Flags& flags) {
  ASSIGN_OR_RETURN(v1::JobSpec spec, WrittenSpecFrom(flags));
  RETURN_IF_ERROR(ReadGeoJsonFiles(*spec.mutable_train()->mutable_table()));
  return spec;
}

}  // namespace

std::string ResourceName(std::string_view collection, std::string_view name) {
  return Printable(absl::StrContains(name, '/') ? name : absl::StrCat(collection, "/", name));
}

const std::string& ModelOf(const v1::JobSpec& spec) {
  if (spec.has_train()) return spec.train().model();
  return spec.has_impute() ? spec.impute().model() : spec.sample().model();
}

v1::ReadOptions ReadOptionsFrom(const Flags& flags) {
  v1::ReadOptions options;
  options.set_no_header(flags.no_header);
  const bool is_tab = flags.separator == "tab" || flags.separator == "\\t";
  options.set_separator(is_tab ? "\t" : flags.separator);
  options.set_decimal_mark(flags.decimal_mark);
  options.set_date_order(flags.date_order);
  options.set_encoding(flags.encoding);
  return options;
}

absl::StatusOr<v1::JobSpec> WrittenSpecFrom(const Flags& flags) {
  ASSIGN_OR_RETURN(v1::JobSpec spec,
                   flags.spec_file.empty() ? v1::JobSpec() : ReadSpecFile(flags.spec_file));
  spec.clear_profile();
  spec.clear_impute();
  for (const Setting& setting : flags.settings) {
    RETURN_IF_ERROR(SetFieldAt(spec, setting.path, setting.text, setting.flag));
  }
  RETURN_IF_ERROR(SetColumns(flags, *spec.mutable_train()->mutable_table()));
  RETURN_IF_ERROR(SetTraining(flags, *spec.mutable_train()));
  RETURN_IF_ERROR(SetSampling(flags, *spec.mutable_sample()));
  if (flags.evaluate || !flags.reports.empty() || !flags.requirements.empty()) {
    spec.mutable_evaluate();
  }
  if (!flags.metrics.empty()) {
    spec.mutable_evaluate()->mutable_metrics()->Assign(flags.metrics.begin(), flags.metrics.end());
  }
  return spec;
}

absl::StatusOr<v1::JobSpec> SubmitSpecFrom(const Flags& flags) {
  ASSIGN_OR_RETURN(v1::JobSpec spec, WholeSpecFrom(flags));
  if (!spec.sample().has_rows() || spec.sample().rows() != 0) return spec;
  if (!flags.out.empty() || !flags.reports.empty() || !flags.requirements.empty()) {
    return absl::InvalidArgumentError(
        "a job of 0 rows only trains; drop --out, --report and --require, or ask for rows");
  }
  spec.clear_sample();
  spec.clear_evaluate();
  return spec;
}

absl::StatusOr<v1::JobSpec> SampleSpecFrom(const Flags& flags) {
  ASSIGN_OR_RETURN(const v1::JobSpec whole, WrittenSpecFrom(flags));
  v1::JobSpec spec;
  *spec.mutable_sample() = whole.sample();
  spec.mutable_sample()->set_model(flags.names.front());
  return spec;
}

absl::StatusOr<v1::JobSpec> ProfileSpecFor(const v1::JobSpec& written) {
  v1::JobSpec spec;
  v1::TableSpec& table = *spec.mutable_profile()->mutable_table() = written.train().table();
  RETURN_IF_ERROR(ReadGeoJsonFiles(table));
  return spec;
}

absl::StatusOr<v1::JobSpec> EvaluateSpecFrom(const Flags& flags) {
  ASSIGN_OR_RETURN(const v1::JobSpec whole, WholeSpecFrom(flags));
  v1::JobSpec spec;
  v1::EvaluateSpec& evaluate = *spec.mutable_evaluate() = whole.evaluate();
  *evaluate.mutable_table() = whole.train().table();
  evaluate.clear_synthetic();
  if (flags.seed) evaluate.set_seed(*flags.seed);
  return spec;
}

v1::JobSpec ImputeSpecFrom(const Flags& flags) {
  v1::JobSpec spec;
  v1::ImputeSpec& impute = *spec.mutable_impute();
  impute.set_model(flags.names.front());
  impute.set_draw(flags.draw);
  if (flags.seed) impute.set_seed(*flags.seed);
  return spec;
}

}  // namespace tabgen
