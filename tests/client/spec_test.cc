#include <filesystem>
#include <string>
#include <utility>

#include "absl/strings/str_replace.h"

#include "client/cli/profile/spec_template.h"
#include "client/cli/spec/condition_text.h"
#include "client/cli/spec/job_spec.h"
#include "client/cli/spec/spec_file.h"
#include "client/cli/spec/yaml_reader.h"
#include "tests/status_testing.h"
#include "tests/temp_folder.h"

namespace tabgen {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using enum absl::StatusCode;

template <typename Message = v1::JobSpec>
absl::StatusOr<Message> Read(std::string_view text) {
  Message message;
  RETURN_IF_ERROR(ReadYaml(text, message));
  return message;
}

TEST(SpecTest, AFieldsTypeDecidesWhatAValueMeans) {
  ASSERT_OK_AND_ASSIGN(const v1::JobSpec spec, Read(R"(
train:
  max_time: 1m30s
  seed: 18446744073709551615
  epochs: 010
  recipe:
  table:
    columns:
      - {name: no, type: category, drop: no, is_public: yes}
    dependencies: {lhs: zip, rhs: 2024}
sample:
  rows: 0
  where:
    - {column: zip, values: [02116, 1.50, true, "null", ""], low: 2024-01-01}
evaluate:
)"));
  EXPECT_EQ(spec.train().max_time().seconds(), 90);
  EXPECT_EQ(spec.train().seed(), UINT64_MAX);
  EXPECT_EQ(spec.train().epochs(), 10);
  const v1::ColumnSpec& column = spec.train().table().columns(0);
  EXPECT_EQ(column.name(), "no");
  EXPECT_EQ(column.type(), v1::COLUMN_TYPE_CATEGORY);
  EXPECT_TRUE(column.is_public() && !column.drop());
  EXPECT_THAT(spec.train().table().dependencies(0).lhs(), ElementsAre("zip"));
  EXPECT_THAT(spec.sample().where(0).values(), ElementsAre("02116", "1.50", "true", "null", ""));
  EXPECT_TRUE(spec.sample().has_rows() && spec.has_evaluate());
}

TEST(SpecTest, ReadsTheApisJson) {
  ASSERT_OK_AND_ASSIGN(const v1::JobSpec spec,
                       Read("{\n\t\"train\":{\"maxTime\":\"1.5s\",\"seed\":\"7\",\n\t\t"
                            R"("table":{"order":"COLUMN_ORDER_FILE",
                               "columns":[{"name":"\ud83d\ude00\u00e9\/\\ud83d"}]}}})"));
  EXPECT_EQ(spec.train().max_time().nanos(), 500'000'000);
  EXPECT_EQ(spec.train().seed(), 7);
  EXPECT_EQ(spec.train().table().order(), v1::COLUMN_ORDER_FILE);
  EXPECT_EQ(spec.train().table().columns(0).name(), "😀é/\\ud83d");
}

TEST(SpecTest, NamesTheLineAndTheRemedy) {
  for (const auto& [text, error] : std::initializer_list<std::pair<const char*, const char*>>{
           {"train:\n  epoks: 2", "line 2: train has no key \"epoks\"; did you mean epochs?"},
           {"train: {table: {columns: {public: true}}}", "did you mean is_public?"},
           {"\n\nrecipe: fast", "line 3: a spec has no key \"recipe\"; it belongs at train.recipe"},
           {"colour_scheme: red", "the keys here are profile, train"},
           {"sample:\n  rows: 1\n  rows: 2", "line 3: rows is given twice"},
           {"sample:\n  rows: many", "line 2: rows takes a whole number, and not \"many\""},
           {"train: {epochs: 3000000000}", "epochs takes a whole number below"},
           {"train: {learning_rate: nan}", "learning_rate takes a number"},
           {"train: {max_time: 10}", "such as 90s"},
           {"train: {method: {tuning: some}}", "tuning takes lora or full"},
           {"train: {recipe: [a]}", "recipe takes a plain value"},
           {"train: {recipe: \xFF}", "UTF-8"},
           {"train: fast", "train takes keys with values"},
           {"sample: {where: {values: [NULL]}}", "put it in quotes"},
           {"train: {table: {constraints: {range: {}, order: {}}}}", "cannot stand beside range"},
           {"train:\n  recipe: [a", "neither YAML nor JSON"},
           {"train:\n\trecipe: fast", R"("\trecipe: fast"); indent with spaces)"},
           {"train: {}\n---\nsample: {}", "line 3: a second document"},
           {"&a {train: *a}", "train has no key"},
       }) {
    EXPECT_THAT(Read(text), FailsWith(kInvalidArgument, error));
  }
  EXPECT_FALSE(Read(std::string(100'000, '[')).ok());
}

TEST(SpecTest, OneFileServesEveryCommand) {
  const TempFolder folder;
  folder.Write("specs/area.geojson", "{}");
  const Flags flags{.names = {"models/a"}, .spec_file = folder.Write("specs/job.yaml", R"(
    sample: {rows: 3}
    evaluate: {table: {constraints: {polygon: {geojson_file: area.geojson}}}})")};
  const auto is_read = [](const v1::TableSpec& table) {
    const v1::PolygonRule& rule = table.constraints(0).polygon();
    return rule.geojson() == "{}" && rule.geojson_file().empty();
  };
  EXPECT_TRUE(is_read(SubmitSpecFrom(flags).value().train().table()));
  EXPECT_TRUE(is_read(EvaluateSpecFrom(flags).value().evaluate().table()));
  EXPECT_TRUE(is_read(ProfileSpecFor(WrittenSpecFrom(flags).value()).value().profile().table()));
  ASSERT_OK_AND_ASSIGN(const v1::JobSpec sample, SampleSpecFrom(flags));
  EXPECT_TRUE(sample.sample().rows() == 3 && !sample.has_train() && !sample.has_evaluate());

  std::filesystem::remove(folder.path() / "specs/area.geojson");
  EXPECT_THAT(SubmitSpecFrom(flags), FailsWith(kNotFound, "area.geojson"));
  EXPECT_THAT(ReadSpecFile(folder.Write("two.yaml", "{train: {table: {}}, profile: {table: {}}}")),
              FailsWith(kInvalidArgument, "keep one"));
}

TEST(SpecTest, TheTemplateReadsBackWhateverTheNames) {
  ASSERT_OK_AND_ASSIGN(v1::JobSpec spec, Read(R"(
    train:
      max_time: 90s
      method: {learning_rates: [1e-5, 0.1], real_first_column: false}
      table: {columns: [{name: gone, drop: true}, {name: "null", is_public: true}]}
    sample: {})"));
  v1::Profile profile;
  for (const char* name :
       {"null", "a, b: {c} #d", "two\nlines\r\x1B", "\"é\\ \u0085\u00A0", "-", "~"}) {
    v1::Column& column = *profile.mutable_layout()->add_columns();
    column.set_name(name);
    column.set_type(v1::COLUMN_TYPE_INTEGER);
    column.mutable_number_format()->mutable_unit()->set_suffix(name);
    v1::Fact& fact = *profile.add_facts();
    fact.set_name(name);
    fact.set_enforced(true);
  }
  const std::string yaml = SpecTemplate(spec, profile, {.file = "new\nline.csv", .encoding = "x"});
  EXPECT_THAT(yaml, HasSubstr("--encoding x\n"));
  ASSERT_OK_AND_ASSIGN(v1::JobSpec read, Read(yaml));
  const auto columns = std::exchange(*read.mutable_train()->mutable_table()->mutable_columns(), {});
  ASSERT_EQ(columns.size(), 7);
  for (int i = 0; i < 6; ++i) EXPECT_EQ(columns[i].name(), profile.layout().columns(i).name());
  EXPECT_TRUE(columns[0].is_public() && columns[0].type() == v1::COLUMN_TYPE_INTEGER);
  EXPECT_TRUE(columns[6].drop());
  spec.mutable_train()->mutable_table()->clear_columns();
  EXPECT_EQ(read.SerializeAsString(), spec.SerializeAsString());

  // So do its examples.
  const std::string body = yaml.substr(yaml.find("train:"));
  ASSERT_OK_AND_ASSIGN(read,
                       Read(absl::StrReplaceAll(
                           body, {{"\n# ", "\n"}, {"\n  # ", "\n  "}, {"\n    # ", "\n    "}})));
  EXPECT_EQ(read.train().table().disabled_facts(2), "two\nlines\r\x1B");
  EXPECT_EQ(read.train().table().constraints_size(), 4);
  EXPECT_EQ(read.sample().balance().shares(0).value(), "yes");
}

TEST(ConditionTest, HasOneMeaning) {
  for (const auto& [text, meaning] : std::initializer_list<std::pair<const char*, const char*>>{
           {"income=<=50K", "{column: income, values: '<=50K'}"},
           {"income=>50K", "{column: income, values: '>50K'}"},
           {"income!=>50K", "{column: income, values: '>50K', negated: true}"},
           {" home town = Paris, TX ", "{column: home town, values: 'Paris, TX'}"},
           {"a=b in (c)", "{column: a, values: b in (c)}"},
           {"a=", "{column: a, values: ''}"},
           {"a=1..2", "{column: a, values: 1..2}"},
           {"a=\" b\"", "{column: a, values: ' b'}"},
           {"a=\"b\" c", "{column: a, values: '\"b\" c'}"},
           {"size in (cm)=5", "{column: size in (cm), values: 5}"},
           {"wow!=5", "{column: wow, values: 5, negated: true}"},
           {R"("a<""b""" = 1)", R"({column: 'a<"b"', values: 1})"},
           {R"("a=b" in (<=50K, "x, y", US(Guam),))",
            "{column: a=b, values: ['<=50K', 'x, y', US(Guam), '']}"},
           {"a not in (b)", "{column: a, values: b, negated: true}"},
           {"a<1,200.50", "{column: a, high: '1,200.50', high_excluded: true}"},
           {"a>=-5", "{column: a, low: -5}"},
           {"2024-01-01 <= a b < 2024-02-01",
            "{column: a b, low: 2024-01-01, high: 2024-02-01, high_excluded: true}"},
           {"9>=\"a>b\">1", "{column: a>b, low: 1, low_excluded: true, high: 9}"},
       }) {
    ASSERT_OK_AND_ASSIGN(const v1::Condition condition, ParseCondition(text));
    EXPECT_EQ(condition.SerializeAsString(), Read<v1::Condition>(meaning)->SerializeAsString())
        << text;
  }
  for (const char* text : {"", "a", "=b", "a<", "a<>b", "1<a>2", "1<a<2<3", "a in (b"}) {
    EXPECT_THAT(ParseCondition(text), FailsWith(kInvalidArgument, "write one such as")) << text;
  }
}

TEST(ConditionTest, ReadsShares) {
  ASSERT_OK_AND_ASSIGN(const v1::Balance::Share share, ParseShare("<=50K=25%"));
  EXPECT_EQ(share.value(), "<=50K");
  EXPECT_EQ(share.share(), 0.25);
  for (const char* text : {"0.5", "a=", "a=30", "a=-0.1", "a=nan"}) {
    EXPECT_THAT(ParseShare(text), FailsWith(kInvalidArgument, "VALUE=SHARE")) << text;
  }
}

}  // namespace
}  // namespace tabgen
