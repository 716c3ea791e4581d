#include "client/cli/profile/spec_template.h"

#include <filesystem>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"

#include "client/cli/display.h"
#include "client/cli/layout_display.h"
#include "client/cli/printable.h"
#include "client/cli/profile/profile_text.h"
#include "client/cli/spec/spec_file.h"
#include "client/cli/spec/yaml_writer.h"

namespace tabgen {
namespace {

namespace fs = std::filesystem;

constexpr const char* kGuide = R"(#
# A column takes `drop: true`, `is_public: true` if even its rare values are no secret, and a type:
# category, integer, decimal, boolean, datetime, identifier, email, phone, card, name, text or tags.
# To use an option below, take away its `# `.

)";

YamlComments Examples() {
  return {.examples = {
              {"train.recipe", "recipe: fast  # lora (the default), fast, paft, tabby or great"},
              {"train.max_time", "max_time: 10m"},
              {"train.table.dependencies", "dependencies:\n  - {lhs: [zip], rhs: city}"},
              {"train.table.constraints", R"(constraints:
  - range: {column: age, low: 18, high: 99}
  - allowed: {column: size, values: [S, M, L]}
  - order: {lesser: start, greater: end}
  - polygon: {longitude: lon, latitude: lat, geojson_file: area.geojson})"},
              {"train.table.privacy_threshold",
               "privacy_threshold: 5  # A value that fewer rows hold is never reproduced."},
              {"sample.rows", "rows: 1000"},
              {"sample.where",
               "where:\n  - {column: city, values: [Paris, Rome]}\n  - {column: age, low: 30}"},
              {"sample.balance", "balance: {column: churned, shares: [{value: yes, share: 0.5}]}"},
              {"evaluate", "evaluate: {target: churned}"},
          }};
}

std::string Remark(const v1::Column& column) {
  std::string remark = absl::StrCat(column.distinct_count(), " distinct");
  if (const std::string format = CellFormat(column); !format.empty()) {
    absl::StrAppend(&remark, ", as ", format);
  }
  if (column.protected_share() > 0) {
    absl::StrAppend(&remark, ", ", FormatShare(column.protected_share()), " protected");
  }
  return remark;
}

void ListColumns(const v1::TableLayout& layout, v1::TableSpec& table, YamlComments& comments) {
  const auto given = std::exchange(*table.mutable_columns(), {});
  for (const auto& [name, column] : AllColumns(layout)) {
    comments.remarks[absl::StrCat("train.table.columns.", table.columns_size())] = Remark(*column);
    v1::ColumnSpec& listed = *table.add_columns();
    listed.set_name(name);
    // The file's structure settles these.
    if (column->type() != v1::COLUMN_TYPE_ARRAY && column->type() != v1::COLUMN_TYPE_OBJECT) {
      listed.set_type(column->type());
    }
  }
  for (const v1::ColumnSpec& column : given) ColumnNamed(table, column.name()).MergeFrom(column);
}

// Lists the learned rules, so that a wrong one is easy to turn off.
void ListRules(const v1::Profile& profile, YamlComments& comments) {
  std::string rules;
  for (const v1::Dependency& dependency : profile.dependencies()) {
    if (!dependency.enforced() || dependency.declared() || dependency.lhs().empty()) continue;
    absl::StrAppend(&rules, "\n  - ", YamlScalar(DependencyName(dependency)));
  }
  for (const v1::Fact& fact : profile.facts()) {
    if (!fact.enforced() || fact.declared() || fact.has_nesting()) continue;
    absl::StrAppend(&rules, "\n  - ", YamlScalar(fact.name()));
  }
  if (rules.empty()) return;
  comments.examples["train.table.disabled_facts"] =
      "disabled_facts:  # These were learned. Name those that rows need not keep." + rules;
}

// The paths in a spec are relative to its folder.
void RebasePaths(v1::TableSpec& table, const fs::path& spec_file) {
  for (v1::Constraint& constraint : *table.mutable_constraints()) {
    const fs::path file = constraint.polygon().geojson_file();
    if (file.empty() || file.is_absolute()) continue;
    std::error_code ignored;
    const fs::path folder = fs::absolute(spec_file, ignored).parent_path();
    constraint.mutable_polygon()->set_geojson_file(fs::proximate(file, folder, ignored));
  }
}

}  // namespace

std::string SpecTemplate(v1::JobSpec spec, const v1::Profile& profile, const Flags& flags) {
  v1::TableSpec& table = *spec.mutable_train()->mutable_table();
  YamlComments comments = Examples();
  ListColumns(profile.layout(), table, comments);
  ListRules(profile, comments);
  RebasePaths(table, flags.write_spec);
  return absl::StrCat("# A job spec, for: tabgen-client ", Printable(SubmitArguments(flags)), "\n",
                      kGuide, WriteYaml(spec, comments));
}

std::string SubmitArguments(const Flags& flags) {
  std::string arguments = "submit " + ShellWord(flags.file);
  const auto add = [&](const char* flag, const std::string& value) {
    if (!value.empty()) absl::StrAppend(&arguments, " ", flag, " ", ShellWord(value));
  };
  add("--spec", flags.write_spec == "-" ? "FILE" : flags.write_spec);
  if (flags.no_header) arguments += " --no-header";
  add("--separator", flags.separator == "\t" ? "tab" : flags.separator);
  add("--decimal-mark", flags.decimal_mark);
  add("--date-order", flags.date_order);
  add("--encoding", flags.encoding);
  return arguments;
}

}  // namespace tabgen
