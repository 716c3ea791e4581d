#include <filesystem>
#include <string>

#include "nlohmann/json.hpp"

#include "client/cli/paths.h"
#include "client/cli/report/evaluation_text.h"
#include "client/cli/report/report_output.h"
#include "client/cli/row_output.h"
#include "client/cli/spec/yaml_reader.h"
#include "client/library/output_file.h"
#include "tests/status_testing.h"
#include "tests/temp_folder.h"

namespace tabgen {
namespace {

namespace fs = std::filesystem;
using ::testing::ContainsRegex;
using enum absl::StatusCode;

TEST(OutputTest, ReplacesAFileOnlyOnCommit) {
  const TempFolder folder;
  const fs::path file = folder.Write("rows.csv", "old");
  fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink(file, folder.path() / "link.csv");
  for (const bool commit : {false, true}) {
    {
      ASSERT_OK_AND_ASSIGN(OutputFile output, OutputFile::Open(folder.path() / "link.csv"));
      EXPECT_OK(output.Append("new"));
      EXPECT_OK(commit ? output.Commit("") : absl::OkStatus());
    }
    EXPECT_EQ(FileContents(file), commit ? "new" : "old");
    EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 2);
  }
  EXPECT_EQ(fs::status(file).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST(OutputTest, RefusesABadPathAtOnce) {
  const TempFolder folder;
  const auto open = [](const Flags& flags) {
    Session session(flags, {.address = kDefaultServer}, {});
    RETURN_IF_ERROR(CheckPaths(flags));
    RETURN_IF_ERROR(RowOutput::Open(session).status());
    return ReportOutput::Open(session).status();
  };
  const std::string dir = folder.path();
  EXPECT_THAT(open({.out = dir + "/rows.xlsx"}), FailsWith(kInvalidArgument, ".jsonl"));
  EXPECT_THAT(open({.out = dir + "/no/rows.csv"}), FailsWith(kNotFound, "no/rows.csv"));
  EXPECT_THAT(open({.out = dir}), FailsWith(kFailedPrecondition, "directory"));
  EXPECT_THAT(open({.out = dir + "/a.csv", .format = "tsv"}), FailsWith(kInvalidArgument, "drop"));
  EXPECT_THAT(open({.format = "xlsx"}), FailsWith(kInvalidArgument, ".jsonl"));
  EXPECT_THAT(open({.reports = {dir + "/a.pdf"}}), FailsWith(kInvalidArgument, ".html"));
  EXPECT_THAT(open({.out = dir + "/a.json", .reports = {dir + "/a.json"}}),
              FailsWith(kInvalidArgument, "two outputs"));
  EXPECT_THAT(open({.out = dir + "/a.json", .reports = {dir + "/./a.json"}}),
              FailsWith(kInvalidArgument, "two outputs"));
  EXPECT_THAT(open({.requirements = {"shape=1"}}), FailsWith(kInvalidArgument, "shape>=0.95"));
  EXPECT_THAT(open({.requirements = {"grade>=1"}}), FailsWith(kInvalidArgument, "grade>=fair"));
  EXPECT_OK(open({.out = dir + "/a.parquet", .reports = {dir + "/a.html", dir + "/a.json"}}));
  EXPECT_TRUE(fs::is_empty(folder.path()));
}

TEST(OutputTest, RefusesATableThatNoWorkerWouldReadBeforeItsUpload) {
  const TempFolder folder;
  const std::string table = folder.Write("table.csv", "");
  EXPECT_THAT(CheckPaths({.file = table, .synthetic_files = {"a.xlsx"}}),
              FailsWith(kInvalidArgument, "a.xlsx"));
  fs::resize_file(table, int64_t{2} << 30);
  EXPECT_OK(CheckPaths({.file = table, .synthetic_files = {"-", "s3://a.b/c.parquet"}}));
  fs::resize_file(table, fs::file_size(table) + 1);
  EXPECT_THAT(CheckPaths({.file = table}), FailsWith(kInvalidArgument, "2 GiB"));
}

v1::Evaluation TwoFiles() {
  v1::Evaluation evaluation;
  (*evaluation.mutable_summary())["shape"] = 0.9;
  (*evaluation.mutable_summary())["violates a <= b"] = 0.25;
  EXPECT_OK(ReadYaml(R"(
    real_rows: 7
    scorecards:
      - name: a.csv
        verdict: {grade: good, headline: Fine.}
        figures: {key: shape, label: Shapes, value: 0.95, real: 0.99, grade: good}
      - name: b.csv
        verdict: {grade: fair, headline: Passable.}
        figures: {key: shape, label: Shapes, value: 0.85, real: 0.99, grade: fair})",
                     evaluation));
  return evaluation;
}

TEST(OutputTest, EveryFileMustMeetARequirement) {
  const auto gate = [](const char* text) -> absl::Status {
    ASSIGN_OR_RETURN(const auto misses, FindMisses(TwoFiles(), {ParseRequirement(text).value()}));
    return MissesAsStatus(misses);
  };
  for (const char* met : {"shape>=0.85", "shape < 0.96", "grade>=fair", "violates a <= b<=0.25"}) {
    EXPECT_OK(gate(met)) << met;
  }
  for (const char* missed : {"shape>0.85", "shape<=0.9", "grade>=good", "violates a <= b<0.1"}) {
    EXPECT_TRUE(IsMissedRequirement(gate(missed))) << missed;
  }
  EXPECT_THAT(gate("shape>=0.9"), FailsWith(kFailedPrecondition, "shape is 0.85 in b.csv, and"));
  EXPECT_THAT(gate("shap>=0"), FailsWith(kInvalidArgument, "grade, shape"));
  EXPECT_FALSE(IsMissedRequirement(gate("shap>=0")));
}

TEST(OutputTest, WritesAnEvaluation) {
  EXPECT_THAT(EvaluationSummary(TwoFiles()),
              ContainsRegex("b.csv: Passable.*\nShapes +shape +0.950 +0.850 fair +0.990\n"));
  const auto json = nlohmann::json::parse(EvaluationJson(TwoFiles(), {{.key = "shape"}}).value());
  EXPECT_EQ(json["summary"]["shape"], 0.9);
  EXPECT_EQ(json["summary"]["misses"], nlohmann::json::array({"shape"}));
  EXPECT_EQ(json["real_rows"], 7);
}

}  // namespace
}  // namespace tabgen
