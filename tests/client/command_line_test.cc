#include "client/cli/command_line.h"

#include <vector>

#include "client/cli/spec/job_spec.h"
#include "client/cli/spec/yaml_reader.h"
#include "client/cli/spec/yaml_writer.h"
#include "tests/status_testing.h"
#include "tests/temp_folder.h"

namespace tabgen {
namespace {

using ::testing::ElementsAre;
using enum absl::StatusCode;

absl::StatusOr<Invocation> Parse(std::vector<const char*> arguments) {
  arguments.insert(arguments.begin(), "tabgen-client");
  return ParseCommandLine(static_cast<int>(arguments.size()), arguments.data());
}

absl::StatusOr<v1::JobSpec> SpecOf(std::vector<const char*> options) {
  options.insert(options.begin(), {"submit", "table.csv"});
  ASSIGN_OR_RETURN(const Invocation invocation, Parse(options));
  return SubmitSpecFrom(invocation.flags);
}

TEST(CommandLineTest, TakesIdsAndResourceNames) {
  ASSERT_OK_AND_ASSIGN(const Invocation remove,
                       Parse({"jobs", "delete", "a", "jobs/b", "--server", "host:1"}));
  EXPECT_EQ(remove.command, DeleteJobs);
  EXPECT_THAT(remove.flags.names, ElementsAre("jobs/a", "jobs/b"));
  EXPECT_EQ(remove.flags.channel.address, "host:1");
  ASSERT_OK_AND_ASSIGN(const Invocation list, Parse({"models"}));
  EXPECT_EQ(list.command, ListModels);
  // A model may be named like a command.
  ASSERT_OK_AND_ASSIGN(const Invocation sample, Parse({"sample", "jobs"}));
  EXPECT_THAT(sample.flags.names, ElementsAre("models/jobs"));
}

TEST(CommandLineTest, FlagsOverrideTheSpecFile) {
  const TempFolder folder;
  const std::string file = folder.Write("spec.json", R"({
    "train": {"epochs": 2, "lora_rank": 4, "model": "mine", "table": {"columns": [{"name": "a=b"}]}},
    "sample": {"rows": 5}})");
  ASSERT_OK_AND_ASSIGN(const v1::JobSpec spec,
                       SpecOf({"--spec", file.c_str(), "--epochs", "010", "--seed", "7", "--type",
                               "a=b=category", "--max-time", "1m30s"}));
  EXPECT_EQ(spec.train().epochs(), 10);
  EXPECT_EQ(spec.train().lora_rank(), 4);
  EXPECT_EQ(spec.train().model(), "models/mine");
  EXPECT_EQ(spec.train().max_time().seconds(), 90);
  ASSERT_EQ(spec.train().table().columns_size(), 1);
  EXPECT_EQ(spec.train().table().columns(0).type(), v1::COLUMN_TYPE_CATEGORY);
  EXPECT_EQ(spec.train().seed(), 7);
  EXPECT_EQ(spec.sample().seed(), 7);
  EXPECT_EQ(spec.sample().rows(), 5);
}

TEST(CommandLineTest, EveryFlagReachesItsField) {
  ASSERT_OK_AND_ASSIGN(const v1::JobSpec spec, SpecOf({"--recipe=paft",
                                                       "--base-model=a/b",
                                                       "--batch-rows=8",
                                                       "--learning-rate=1e-3,0.01",
                                                       "--lora-rank=2",
                                                       "--row-encoding=ordinal",
                                                       "--experts=mlps-and-heads",
                                                       "--tuning=full",
                                                       "--temperature=0.7",
                                                       "--order=file",
                                                       "--privacy-threshold=10",
                                                       "--drop",
                                                       "[a,b]",
                                                       "--public=c",
                                                       "--where",
                                                       "d=[1,2]",
                                                       "--where",
                                                       "e>3",
                                                       "--balance=f",
                                                       "--share=>50K=30%",
                                                       "--target=g",
                                                       "--metric=shape"}));
  v1::JobSpec expected;
  ASSERT_OK(ReadYaml(R"(
    train:
      recipe: paft
      base_model: a/b
      batch_rows: 8
      lora_rank: 2
      method: {encoding: ordinal, experts: mlps_and_heads, tuning: full, temperature: 0.7,
               learning_rates: [0.001, 0.01]}
      table:
        order: file
        privacy_threshold: 10
        columns: [{name: "[a,b]", drop: true}, {name: c, is_public: true}]
    sample:
      where: [{column: d, values: "[1,2]"}, {column: e, low: 3, low_excluded: true}]
      balance: {column: f, shares: {value: ">50K", share: 0.3}}
    evaluate: {target: g, metrics: shape})",
                     expected));
  EXPECT_EQ(WriteYaml(spec, {}), WriteYaml(expected, {}));
  EXPECT_EQ(SpecOf({"--learning-rate", "0.5"}).value().train().learning_rate(), 0.5);
  EXPECT_EQ(Parse({"sample", "a", "--memory", "2GiB"}).value().flags.memory_bytes, 2LL << 30);
  EXPECT_EQ(Parse({"sample", "a", "--priority", "-5"}).value().flags.priority, -5);
}

TEST(CommandLineTest, EvaluatesOnlyIfAsked) {
  EXPECT_FALSE(SpecOf({}).value().has_evaluate());
  for (const char* flag : {"--evaluate", "--report=a.html", "--require=shape>0", "--target=a"}) {
    EXPECT_TRUE(SpecOf({flag}).value().has_evaluate()) << flag;
  }
}

TEST(CommandLineTest, SamplesUnlessAskedForNoRows) {
  EXPECT_TRUE(SpecOf({}).value().has_sample());
  EXPECT_FALSE(SpecOf({"--rows", "0"}).value().has_sample());
}

TEST(CommandLineTest, OnlyALocalPathMayBeOtherThanUtf8) {
  for (const char* flag : {"--separator", "--drop", "--where", "--balance", "--model"}) {
    EXPECT_THAT(Parse({"submit", "table.csv", flag, "a=\xA7"}),
                FailsWith(kInvalidArgument, "UTF-8"));
  }
  EXPECT_THAT(Parse({"submit", "s3://bucket/\xA7.csv"}), FailsWith(kInvalidArgument, "UTF-8"));
  EXPECT_OK(Parse({"submit", "\xA7.csv", "--out", "\xA7.tsv", "--spec", "\xA7.yaml"}));
}

TEST(CommandLineTest, NamesTheMistake) {
  EXPECT_THAT(Parse({"sumbit", "table.csv"}), FailsWith(kInvalidArgument, "submit, sample"));
  EXPECT_THAT(Parse({}), FailsWith(kInvalidArgument, "name a command"));
  EXPECT_THAT(Parse({"jobs", "remove"}), FailsWith(kInvalidArgument, "remove"));
  EXPECT_THAT(Parse({"jobs", "show", "a", "b"}), FailsWith(kInvalidArgument, "jobs show --help"));
  EXPECT_THAT(SpecOf({"--colour"}), FailsWith(kInvalidArgument, "--colour"));
  EXPECT_THAT(SpecOf({"--rows", "-1"}), FailsWith(kInvalidArgument, "0 or more"));
  EXPECT_THAT(SpecOf({"--max-time", "10"}), FailsWith(kInvalidArgument, "such as 90s"));
  EXPECT_THAT(SpecOf({"--type", "a=word"}), FailsWith(kInvalidArgument, "category, integer"));
  EXPECT_THAT(SpecOf({"--experts", "all"}), FailsWith(kInvalidArgument, "--experts takes none"));
  EXPECT_THAT(SpecOf({"--share", "a=0.5"}), FailsWith(kInvalidArgument, "--balance"));
  const absl::Status token = SpecOf({"--token", "s3cret"}).status();
  EXPECT_THAT(token, FailsWith(kInvalidArgument, "TABGEN_TOKEN"));
  EXPECT_THAT(token.message(), testing::Not(testing::HasSubstr("s3cret")));
  EXPECT_THAT(SpecOf({"--detach", "--out", "a.csv"}), FailsWith(kInvalidArgument, "--detach"));
  EXPECT_THAT(SpecOf({"--rows", "0", "--out", "a.csv"}), FailsWith(kInvalidArgument, "drop --out"));
  const TempFolder folder;
  const std::string file = folder.Write("spec.json", R"({"train": {"epoks": 2}})");
  EXPECT_THAT(SpecOf({"--spec", file.c_str()}), FailsWith(kInvalidArgument, "epoks"));
}

}  // namespace
}  // namespace tabgen
