#include "client/cli/job_spec.h"

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <system_error>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/time.h"
#include "google/protobuf/util/json_util.h"
#include "google/protobuf/util/time_util.h"

#include "client/cli/display.h"
#include "client/cli/printable.h"
#include "core/status_macros.h"

namespace tabgen {
namespace {

namespace fs = std::filesystem;

absl::StatusOr<v1::JobSpec> ReadSpecFile(const std::string& path) {
  v1::JobSpec spec;
  if (path.empty()) return spec;
  const std::ifstream file(path);
  if (!file) return absl::ErrnoToStatus(errno, "cannot read " + path);
  std::ostringstream json;
  json << file.rdbuf();
  if (const absl::Status parsed = google::protobuf::util::JsonStringToMessage(json.str(), &spec);
      !parsed.ok()) {
    return absl::InvalidArgumentError(absl::StrCat(path, " is not a job spec: ", parsed.message(),
                                                   "; its keys are those of tabgen.v1.JobSpec"));
  }
  return spec;
}

absl::Status SetType(const std::string& assignment, v1::TableSpec& table) {
  // A column's name may hold `=`, and a type's does not.
  const size_t equals = assignment.rfind('=');
  std::vector<std::string> known;
  for (int number = v1::ColumnType_MIN + 1; number <= v1::ColumnType_MAX; ++number) {
    const auto type = static_cast<v1::ColumnType>(number);
    known.push_back(Word(type));
    if (equals == std::string::npos || assignment.substr(equals + 1) != known.back()) continue;
    const std::string name = assignment.substr(0, equals);
    const auto found = std::ranges::find_if(
        *table.mutable_columns(), [&](const v1::ColumnSpec& old) { return old.name() == name; });
    v1::ColumnSpec& column =
        found == table.mutable_columns()->end() ? *table.add_columns() : *found;
    column.set_name(name);
    column.set_type(type);
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(absl::StrCat("--type ", assignment,
                                                 " is not COLUMN=TYPE with one of the types ",
                                                 absl::StrJoin(known, ", ")));
}

absl::StatusOr<google::protobuf::Duration> ParseMaxTime(const std::string& text) {
  constexpr absl::Duration kLongest = absl::Hours(24 * 365);
  absl::Duration time;
  if (!absl::ParseDuration(text, &time) || time < absl::Milliseconds(1) || time > kLongest) {
    return absl::InvalidArgumentError(absl::StrCat(
        "--max-time ", text, " is not a length of time; write one such as 90s, 10m or 1h30m"));
  }
  return google::protobuf::util::TimeUtil::MillisecondsToDuration(absl::ToInt64Milliseconds(time));
}

// The worker has a working directory of its own.
std::string AbsoluteIfFolder(const std::string& base_model) {
  std::error_code error;
  const bool is_path = base_model.starts_with('.') || fs::is_directory(base_model, error);
  return is_path ? fs::weakly_canonical(fs::absolute(base_model), error).string() : base_model;
}

void SetSampling(const Flags& flags, v1::SampleSpec& sample) {
  if (flags.rows) sample.set_rows(*flags.rows);
  if (flags.seed) sample.set_seed(*flags.seed);
}

}  // namespace

std::string ResourceName(std::string_view collection, std::string_view name) {
  return Printable(absl::StrContains(name, '/') ? name : absl::StrCat(collection, "/", name));
}

v1::ReadOptions ReadOptionsFrom(const Flags& flags) {
  v1::ReadOptions options;
  options.set_no_header(flags.no_header);
  const bool is_tab = flags.separator == "tab" || flags.separator == "\\t";
  options.set_separator(is_tab ? "\t" : flags.separator);
  options.set_decimal_mark(flags.decimal_mark);
  return options;
}

absl::StatusOr<v1::JobSpec> SubmitSpecFrom(const Flags& flags) {
  ASSIGN_OR_RETURN(v1::JobSpec spec, ReadSpecFile(flags.spec_file));
  v1::TrainSpec& train = *spec.mutable_train();
  if (!flags.recipe.empty()) train.set_recipe(flags.recipe);
  if (!flags.base_model.empty()) train.set_base_model(flags.base_model);
  train.set_base_model(AbsoluteIfFolder(train.base_model()));
  if (!flags.model.empty()) train.set_model(flags.model);
  if (!train.model().empty()) train.set_model(ResourceName("models", train.model()));
  if (!flags.max_time.empty()) {
    ASSIGN_OR_RETURN(*train.mutable_max_time(), ParseMaxTime(flags.max_time));
  }
  if (flags.epochs) train.set_epochs(*flags.epochs);
  if (flags.seed) train.set_seed(*flags.seed);
  for (const std::string& type : flags.types)
    RETURN_IF_ERROR(SetType(type, *train.mutable_table()));

  SetSampling(flags, *spec.mutable_sample());
  if (spec.sample().has_rows() && spec.sample().rows() == 0) {
    if (!flags.out.empty()) {
      return absl::InvalidArgumentError("a job of 0 rows only trains; drop --out, or ask for rows");
    }
    spec.clear_sample();
  }
  return spec;
}

v1::JobSpec SampleSpecFrom(const Flags& flags) {
  v1::JobSpec spec;
  spec.mutable_sample()->set_model(flags.names.front());
  SetSampling(flags, *spec.mutable_sample());
  return spec;
}

absl::StatusOr<v1::JobSpec> ProfileSpecFrom(const Flags& flags) {
  v1::JobSpec spec;
  v1::TableSpec& table = *spec.mutable_profile()->mutable_table();
  for (const std::string& type : flags.types) RETURN_IF_ERROR(SetType(type, table));
  return spec;
}

}  // namespace tabgen
