// Reports, and pipelines that are gated on them.
#include <filesystem>
#include <format>
#include <string>

#include "nlohmann/json.hpp"

#include "demo/shop_orders.h"
#include "tests/e2e/service_test.h"

namespace tabgen {
namespace {

using Json = nlohmann::json;
using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ReportsTest = ServiceTest;

TEST_F(ReportsTest, SubmitScoresItsRowsAndChangesNothingInThem) {
  StartServer();
  const Outcome outcome = RunClient(
      FastSubmit(table) + Arguments{"--report", Path("a.json"), "--report", Path("a.html"),
                                    "--target", "express", "--require", "shape>=0.8"});
  ASSERT_THAT(outcome, Succeeds());
  EXPECT_THAT(outcome.err, ContainsRegex("HELD OUT.* shape +0\\.[0-9]+[a-z ]+0\\.[0-9]+\n"));
  const Json summary = Json::parse(FileContents(Path("a.json")))["summary"];
  for (const char* key : {"shape", "trend", "detection_auc", "mle", "mle_real", "memorised"}) {
    EXPECT_TRUE(summary.at(key).is_number()) << key;
  }
  EXPECT_EQ(summary.at("violates city->region"), 0);
  EXPECT_EQ(summary.at("misses"), Json::array());
  const std::string page = FileContents(Path("a.html"));
  EXPECT_THAT(page, AllOf(HasSubstr("</html>"), HasSubstr("quantity"),
                          Not(HasSubstr(ColumnOf(FileContents(table), "email").front()))));

  const std::string job = Api().ListJobs()->front().name();
  EXPECT_EQ(OutputOf({"jobs", "fetch", job, "--report", Path("b.html")}), outcome.out);
  EXPECT_EQ(FileContents(Path("b.html")), page);
  EXPECT_EQ(OutputOf(FastSubmit(table)), outcome.out);
}

TEST_F(ReportsTest, AMistakeInALaterStageIsRefusedBeforeTraining) {
  StartServer();
  for (const char* flag : {"--target=town", "--metric=town", "--where=town=a", "--balance=town"}) {
    EXPECT_THAT(RunClient(QuickSubmit() + Arguments{"--model=unmade", flag}), FailsSaying("town"));
    EXPECT_THAT(*Api().ListModels(), IsEmpty()) << flag;
  }
}

TEST_F(ReportsTest, WhatAStageMadeOutlivesALaterStagesFailure) {
  StartServer();
  const std::string lone = folder.Write("lone.csv", "size,colour\n3,red\n");
  const std::string job = Detach(FastSubmit(lone) + Arguments{"--evaluate"});
  Await([&] { return JobNow(job).has_end_time(); }, "the job to fail");
  EXPECT_THAT(RunClient({"jobs", "fetch", job, "--out", Path("rows.csv")}),
              FailsSaying("too few to compare"));
  EXPECT_EQ(ColumnOf(FileContents(Path("rows.csv")), "size").size(), 1);

  // Only sampling shows that no whole height gives that area.
  std::string tiles = "width,height,area\n";
  for (int i = 0; i < 8 * 81; ++i) {
    const int width = 1 + i % 9;
    const int height = 1 + i / 9 % 9;
    tiles += std::format("{},{},{}\n", width, height, width * height);
  }
  const Outcome outcome =
      RunClient(FastSubmit(folder.Write("tiles.csv", tiles)) +
                Arguments{"--model=kept", "--where=width=5", "--where=area=12"});
  EXPECT_THAT(outcome, FailsSaying("next to no row"));
  EXPECT_THAT(outcome.err, HasSubstr("sample models/kept"));
}

TEST_F(ReportsTest, EvaluateGatesOnThresholds) {
  StartServer();
  const std::string holdout = folder.Write("holdout.csv", ShopOrdersCsv(kTableRows, 2));
  const std::string fresh = folder.Write("fresh.csv", ShopOrdersCsv(kTableRows, 3));
  const Arguments evaluate = {"evaluate",    "--real",      table,          "--holdout",
                              holdout,       "--report",    Path("a.json"), "--require",
                              "copies<=0.1", "--synthetic", fresh};
  EXPECT_THAT(OutputOf(evaluate), HasSubstr("SYNTHETIC"));

  // The real rows themselves are the second file.
  const Outcome copied = RunClient(evaluate + Arguments{table});
  EXPECT_EQ(copied.status, 3);
  EXPECT_THAT(copied.err, HasSubstr("copies is 1 in orders.csv, and must be <= 0.1"));
  const Json report = Json::parse(FileContents(Path("a.json")));
  EXPECT_EQ(report["summary"]["misses"], Json::array({"copies"}));
  EXPECT_EQ(report["scorecards"][1]["verdict"]["grade"], "GRADE_POOR");

  std::filesystem::remove(Path("a.json"));
  EXPECT_THAT(RunClient(evaluate + Arguments{"--target", "town"}), FailsSaying("town"));
  EXPECT_THAT(RunClient(evaluate + Arguments{Path("absent.csv")}), FailsSaying("absent.csv"));
  EXPECT_FALSE(std::filesystem::exists(Path("a.json")));
  EXPECT_THAT(*Api().ListJobs(), IsEmpty());
  EXPECT_THAT(*Api().ListDatasets(), IsEmpty());
}

}  // namespace
}  // namespace tabgen
