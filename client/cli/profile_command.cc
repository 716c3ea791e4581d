// The command that shows a table's types, dependencies and generation order.
#include <format>
#include <iostream>
#include <ranges>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/container/node_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "google/protobuf/util/json_util.h"
#include "google/protobuf/wrappers.pb.h"

#include "client/cli/commands.h"
#include "client/cli/display.h"
#include "client/cli/job_spec.h"
#include "client/cli/printable.h"
#include "client/cli/session.h"
#include "core/quoted.h"
#include "core/status_macros.h"

namespace tabgen {
namespace {

constexpr int kShownDependencies = 20;
constexpr int kShownRules = 3;

// What a fact's name leaves out.
std::string Detail(const v1::Fact& fact) {
  std::vector<std::string> parts;
  for (const auto& rule : fact.implication().rules()) {
    parts.push_back(absl::StrCat(rule.negated() ? "not " : "", Quoted(rule.condition()), " => ",
                                 Quoted(rule.consequence())));
  }
  for (const auto& band : fact.bands().bands()) {
    parts.push_back(std::format("{} to {}: {}", band.low(), band.high(), Quoted(band.label())));
  }
  if (const int64_t hidden = std::ssize(parts) - kShownRules; hidden > 0) {
    parts.resize(kShownRules);
    parts.push_back(absl::StrCat("and ", hidden, " more"));
  }
  return absl::StrJoin(parts, ", ");
}

void PrintSummary(const v1::Profile& profile) {
  std::cout << profile.row_count() << " rows, " << profile.layout().columns_size() << " columns\n\n"
            << FormatColumns(profile.layout()) << "\n"
            << "Minimal functional dependencies: " << profile.dependency_count() << "\n";
  if (!profile.complete()) {
    std::cout
        << "Incomplete: the search ran out of its budget. These hold, but there may be more.\n";
  }
  DisplayRows rows = {{"DEPENDENCY", "EVIDENCE", "ENFORCED"}};
  for (const v1::Dependency& fd : profile.dependencies() | std::views::take(kShownDependencies)) {
    const std::string lhs = fd.lhs().empty() ? "(constant)" : absl::StrJoin(fd.lhs(), ", ");
    rows.push_back({absl::StrCat(lhs, " -> ", fd.rhs()), std::format("{:8.1f}", fd.evidence()),
                    fd.enforced() ? "yes" : "no"});
  }
  if (rows.size() > 1) std::cout << "\n" << FormatTable(rows);
  if (const int64_t hidden = profile.dependency_count() - (std::ssize(rows) - 1); hidden > 0) {
    std::cout << "... and " << hidden << " more, which --json lists\n";
  }
  rows = {{"FACT", "EXCEPTIONS", "ENFORCED", "DETAIL"}};
  for (const v1::Fact& fact : profile.facts()) {
    rows.push_back({fact.name(), absl::StrCat(fact.exceptions()), fact.enforced() ? "yes" : "no",
                    Detail(fact)});
  }
  if (rows.size() > 1) std::cout << "\n" << FormatTable(rows);
  std::cout << "\nGeneration order: " << Printable(absl::StrJoin(profile.order(), ", ")) << "\n";
}

std::string Json(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  options.always_print_fields_with_no_presence = true;
  std::string json;
  // It fails only on values that a message which was parsed cannot hold.
  google::protobuf::util::MessageToJsonString(message, &json, options).IgnoreError();
  return json;
}

std::string Json(const std::string& text) {
  google::protobuf::StringValue value;
  value.set_value(text);
  return Json(value);
}

std::string Json(const v1::Column& column) {
  return absl::StrCat(R"({"name":)", Json(column.name()), R"(,"type":)", Json(Word(column.type())),
                      "}");
}

// A table can have 100,000 dependencies but only a few names, so each name is encoded once.
class DependencyJson {
 public:
  std::string operator()(const v1::Dependency& dependency) {
    const auto append_name = [this](std::string* out, const std::string& name) {
      *out += Name(name);
    };
    return absl::StrCat(R"({"lhs":[)", absl::StrJoin(dependency.lhs(), ",", append_name),
                        R"(],"rhs":)", Name(dependency.rhs()), R"(,"evidence":)",
                        dependency.evidence(), R"(,"coverage":)", dependency.coverage(),
                        R"(,"enforced":)", dependency.enforced() ? "true" : "false", "}");
  }

 private:
  const std::string& Name(const std::string& name) {
    std::string& json = names_[name];
    if (json.empty()) json = Json(name);
    return json;
  }

  absl::node_hash_map<std::string, std::string> names_;
};

// One item a line, so that the output also suits grep.
void PrintArray(const char* key, const auto& items, auto to_json) {
  std::cout << "  \"" << key << "\": [";
  const char* separator = "\n    ";
  for (const auto& item : items) std::cout << std::exchange(separator, ",\n    ") << to_json(item);
  std::cout << "\n  ],\n";
}

void PrintJson(const v1::Profile& profile, const std::vector<v1::Dependency>& dependencies) {
  std::cout << "{\n  \"rows\": " << profile.row_count() << ",\n";
  const auto json = [](const auto& item) { return Json(item); };
  PrintArray("columns", profile.layout().columns(), json);
  PrintArray("dependencies", dependencies, DependencyJson());
  PrintArray("facts", profile.facts(), json);
  PrintArray("order", profile.order(), json);
  std::cout << "  \"complete\": " << (profile.complete() ? "true" : "false") << "\n}\n";
}

}  // namespace

absl::Status ProfileFile(Session& session) {
  ASSIGN_OR_RETURN(const v1::JobSpec spec, ProfileSpecFrom(session.flags()));
  ASSIGN_OR_RETURN(InputFile input, InputFile::Open(session.flags().file));
  ASSIGN_OR_RETURN(const v1::Job job, session.CreateJobOn(input, spec));
  v1::Report report;
  std::vector<v1::Dependency> dependencies;
  {
    // Before anything is printed, since a closed pipe ends the process.
    const absl::Cleanup discard = [&] {
      session.Discard(job.spec().profile().dataset(), job.name());
    };
    ASSIGN_OR_RETURN(const v1::Job ended,
                     session.client().WatchJob(job.name(), [&](const auto& change) {
                       if (!change.job().has_end_time())
                         session.status().Show(ActivityOf(change.job()));
                       return true;
                     }));
    ASSIGN_OR_RETURN(report, session.client().GetReport(ended.report()));
    if (session.flags().json) {
      ASSIGN_OR_RETURN(dependencies, session.client().ListDependencies(report.name()));
    }
  }
  session.status().Clear();
  if (session.flags().json) {
    PrintJson(report.profile(), dependencies);
  } else {
    PrintSummary(report.profile());
  }
  return absl::OkStatus();
}

}  // namespace tabgen
