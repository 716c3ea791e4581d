// The figures and the verdict, on tables whose faults are known.

#include <atomic>
#include <cmath>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

#include "tests/worker/report/report_testing.h"
#include "worker/report/performance_profile.h"
#include "worker/report/statistics.h"
#include "worker/report/summary.h"

namespace tabgen::report {
namespace {

using absl::StatusCode;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Key;

std::string ShuffleColumns(const std::string& csv) {
  std::vector<std::vector<std::string>> rows;
  for (const std::string_view line : absl::StrSplit(csv, '\n', absl::SkipEmpty())) {
    rows.push_back(absl::StrSplit(line, ','));
  }
  std::mt19937 random(rows.size());
  std::string shuffled;
  for (size_t row = 0; row < rows.size(); ++row) {
    for (size_t column = 0; row > 0 && column < rows[row].size(); ++column) {
      std::swap(rows[row][column], rows[row + random() % (rows.size() - row)][column]);
    }
    absl::StrAppend(&shuffled, absl::StrJoin(rows[row], ","), "\n");
  }
  return shuffled;
}

// Empty if the card has no such rule.
v1::RuleScore RuleOf(const v1::Scorecard& card, std::string_view name) {
  const auto found = std::ranges::find(card.rules(), name, &v1::RuleScore::name);
  return found == card.rules().end() ? v1::RuleScore() : *found;
}

Trial FlatsTrial(std::vector<std::string> synthetic, std::vector<std::string> metrics = {}) {
  return {FlatsCsv(1000, 1), std::move(synthetic), FlatsCsv(400, 2), std::move(metrics)};
}

TEST(MetricsTest, FreshRealRowsPassEverything) {
  Trial trial = FlatsTrial({FlatsCsv(1000, 3)});
  trial.target = "lift";
  ASSERT_OK_AND_ASSIGN(const EvaluationOutput output, RunTrial(trial));
  const v1::Scorecard& card = output.evaluation.scorecards(0);
  for (const auto& finding : card.verdict().findings()) {
    EXPECT_EQ(finding.grade(), v1::GRADE_GOOD) << finding.text();
  }
  EXPECT_THAT(card.verdict().headline(), HasSubstr("passed every check"));
  for (const v1::Figure& figure : card.figures()) EXPECT_TRUE(figure.has_real()) << figure.key();
  EXPECT_NEAR(FigureOf(card, "detection_auc").value(), 0.5, 0.06);
  EXPECT_NEAR(FigureOf(card, "membership_auc").value(), 0.5, 0.06);
  EXPECT_NEAR(FigureOf(card, "memorised").value(), 0, 0.2);
  for (const char* key : {"mle", "mle_linear", "mle_mlp"}) {
    EXPECT_GT(FigureOf(card, key).value(), 0.88) << key;
  }
  EXPECT_THAT(output.evaluation.summary(),
              testing::IsSupersetOf(
                  {Key("shape"), Key("trend"), Key("missing_gap"), Key("detection_auc"), Key("mle"),
                   Key("mle_real"), Key("memorised"), Key("copies"), Key("copies_real"),
                   Key("violates town->region"), Key("violates_real town->region")}));
}

TEST(MetricsTest, ACopyOfTheTrainingRowsFailsPrivacyAlone) {
  const v1::Scorecard card = Score(FlatsTrial({FlatsCsv(1000, 1)}));
  EXPECT_EQ(GradeOf(card, v1::ASPECT_FIDELITY), v1::GRADE_GOOD);
  EXPECT_THAT(card.verdict().headline(), HasSubstr("give real data away"));
  for (const char* key : {"memorised", "copies", "too_close", "membership_auc"}) {
    EXPECT_NEAR(FigureOf(card, key).value(), 1, 0.01) << key;
    EXPECT_EQ(FigureOf(card, key).grade(), v1::GRADE_POOR) << key;
  }
  EXPECT_EQ(FigureOf(card, "dcr").value(), 0);
}

// The first 8,000 rows alone would give a standard error of 0.28.
TEST(MetricsTest, MemorisedLooksUpMoreRowsForATinyHoldout) {
  const std::string real = FlatsCsv(60'000, 1);
  ASSERT_OK_AND_ASSIGN(
      const EvaluationOutput output,
      RunTrial(
          {real, {FlatsCsv(60'000, 3), real, FlatsCsv(500, 4)}, FlatsCsv(100, 2), {"distance"}}));
  const auto memorised = [&](int file) {
    return FigureOf(output.evaluation.scorecards(file), "memorised");
  };
  EXPECT_NEAR(memorised(0).value(), 0, 0.3);
  EXPECT_EQ(memorised(0).grade(), v1::GRADE_GOOD);
  EXPECT_FALSE(memorised(0).has_real());
  EXPECT_EQ(memorised(1).grade(), v1::GRADE_POOR);
  EXPECT_EQ(memorised(2).grade(), v1::GRADE_UNSPECIFIED);
  EXPECT_THAT(memorised(2).caveat(), HasSubstr("noisy"));
}

TEST(MetricsTest, RulesAboutItemsAreCountedByRow) {
  const auto orders = [](int broken_rows) {
    std::string lines;
    for (int row = 0; row < 200; ++row) {
      absl::StrAppend(&lines, R"({"shop":)", row % 7, R"(,"lines":[)");
      for (int item = 0; item <= row % 3; ++item) {
        const int kind = (row / 3 + item) % 6;
        absl::StrAppend(&lines, item > 0 ? "," : "", R"({"kind":"kind )", kind, R"(","price":)",
                        kind / 2 + (row < broken_rows ? 1 : 0), "}");
      }
      lines += "]}\n";
    }
    return lines;
  };
  ASSERT_OK_AND_ASSIGN(const EvaluationOutput output,
                       RunTrial({.real = orders(0),
                                 .synthetic = {orders(0), orders(50), R"({"shop":1,"lines":[]})"},
                                 .metrics = {"rules", "shape"},
                                 .extension = ".jsonl"}));
  const auto& cards = output.evaluation.scorecards();
  const std::string rule = "lines[].kind -> lines[].price";
  EXPECT_EQ(RuleOf(cards[0], rule).grade(), v1::GRADE_GOOD);
  EXPECT_EQ(RuleOf(cards[1], rule).rate(), 0.25);
  EXPECT_EQ(RuleOf(cards[2], rule).name(), rule);
  EXPECT_EQ(std::ranges::count(cards[0].columns(), "lines[1].price", &v1::ColumnScore::column), 1);
}

TEST(MetricsTest, ShuffledColumnsFailDetectionUtilityAndFacts) {
  Trial trial = FlatsTrial({ShuffleColumns(FlatsCsv(1000, 1))});
  trial.target = "rent";
  const v1::Scorecard card = Score(trial);
  EXPECT_NEAR(FigureOf(card, "shape").value(), 1, 1e-9);
  EXPECT_GT(FigureOf(card, "detection_auc").value(), 0.9);
  EXPECT_GT(FigureOf(card, "discrimination").value(), 0.35);
  EXPECT_GT(FigureOf(card, "wasserstein").value(), 2 * FigureOf(card, "wasserstein").real());
  for (const std::string learner : {"", "_linear", "_mlp"}) {
    EXPECT_LT(FigureOf(card, "mle" + learner).value(), 0.2) << learner;
    EXPECT_GT(FigureOf(card, "mle" + learner).real(), 0.92) << learner;
    EXPECT_GT(FigureOf(card, "mape" + learner).value(), 0.3) << learner;
    EXPECT_LT(FigureOf(card, "mape" + learner).real(), 0.12) << learner;
  }
  for (const v1::Aspect aspect : {v1::ASPECT_FIDELITY, v1::ASPECT_UTILITY, v1::ASPECT_FACTS}) {
    EXPECT_EQ(GradeOf(card, aspect), v1::GRADE_POOR) << aspect;
  }
  EXPECT_EQ(GradeOf(card, v1::ASPECT_PRIVACY), v1::GRADE_GOOD);
}

TEST(MetricsTest, WithoutAHoldoutNearCopiesStillFailAndVoidFiguresSaySo) {
  const std::string real = FlatsCsv(1000, 1);
  // Adds 0.001 to nearly every area.
  std::string blurred;
  for (const std::string_view line : absl::StrSplit(real, '\n', absl::SkipEmpty())) {
    std::vector<std::string> cells = absl::StrSplit(line, ',');
    if (!blurred.empty()) cells[2] += "1";
    absl::StrAppend(&blurred, absl::StrJoin(cells, ","), "\n");
  }
  ASSERT_OK_AND_ASSIGN(const EvaluationOutput output,
                       RunTrial({real, {blurred}, "", {"distance", "copies", "membership"}}));
  const v1::Scorecard& card = output.evaluation.scorecards(0);
  EXPECT_TRUE(output.evaluation.holdout_seen());
  EXPECT_EQ(FigureOf(card, "copies").value(), 0);
  EXPECT_EQ(FigureOf(card, "too_close").grade(), v1::GRADE_POOR);
  for (const char* key : {"memorised", "membership_auc"}) {
    EXPECT_EQ(FigureOf(card, key).grade(), v1::GRADE_UNSPECIFIED);
    EXPECT_THAT(FigureOf(card, key).caveat(), HasSubstr("Without a holdout"));
  }
}

TEST(MetricsTest, ShapeAndTrendMatchAHandCalculation) {
  const v1::Scorecard card = Score({"x,y,kind\n0,0,a\n4,4,a\n6,6,b\n10,10,b\n",
                                    {"x,y,kind\n0,10,a\n4,6,b\n6,4,b\n10,0,b\n,30,b\n"},
                                    "",
                                    {"shape", "trend"}});
  // The gaps: none for x, a fifth above 10 for y, and 1/2 - 1/5 for `a`.
  EXPECT_NEAR(FigureOf(card, "shape").value(), (1 + 0.8 + 0.7) / 3, 1e-9);
  EXPECT_NEAR(FigureOf(card, "missing_gap").value(), 0.2, 1e-9);
  // Correlations of 1 and -1 score 0. With kind, x shares 1/5 + 1/5 + 1/4, since the missing
  // number falls in with the greatest, and y shares the 1/5 of its greatest.
  ASSERT_EQ(card.pairs_size(), 3);
  EXPECT_NEAR(card.pairs(0).trend(), 0, 1e-9);
  EXPECT_NEAR(card.pairs(1).trend(), 0.2, 1e-9);
  EXPECT_NEAR(card.pairs(2).trend(), 0.65, 1e-9);
  EXPECT_EQ(card.pairs(2).first(), "x");
}

TEST(MetricsTest, StatisticsMatchAHandCalculation) {
  const std::vector<double> first = {0, 1, 1, 3};
  const std::vector<double> second = {1, 5};
  EXPECT_DOUBLE_EQ(GapBetween(first, second).widest, 0.5);
  EXPECT_DOUBLE_EQ(GapBetween(first, second).area, 0.25 * 1 + 0.25 * 2 + 0.5 * 2);
  EXPECT_DOUBLE_EQ(Auc(first, second), (0.5 + 1) / 2);
}

TEST(MetricsTest, ManyClassesArePredicted) {
  Trial trial = FlatsTrial({FlatsCsv(1000, 3)}, {"forest", "linear", "mlp"});
  trial.target = "town";
  const v1::Scorecard card = Score(trial);
  ASSERT_EQ(card.figures_size(), 3);
  for (const v1::Figure& figure : card.figures()) EXPECT_GT(figure.value(), 0.75) << figure.key();
}

TEST(MetricsTest, SeveralFilesGetTheMedianAndAreRanked) {
  const std::string fresh = FlatsCsv(1000, 3);
  ASSERT_OK_AND_ASSIGN(const EvaluationOutput output,
                       RunTrial(FlatsTrial({ShuffleColumns(fresh), fresh, FlatsCsv(100, 4)},
                                           {"shape", "trend", "rules"})));
  const auto& cards = output.evaluation.scorecards();
  EXPECT_EQ(output.evaluation.summary().at("trend"), FigureOf(cards[2], "trend").value());
  EXPECT_NEAR(output.evaluation.summary().at("violates town->region"), 0.5, 0.05);
  EXPECT_GT(cards[1].profile().aup(), std::max(cards[0].profile().aup(), cards[2].profile().aup()));
  EXPECT_THAT(output.page, HasSubstr("<title>Report on synthetic1.csv</title>"));
}

TEST(MetricsTest, PerformanceProfilesMatchAHandCalculation) {
  v1::Evaluation evaluation;
  for (const auto& [first, second] : {std::pair(0.01, 0.5), std::pair(1.0, 0.05)}) {
    v1::Scorecard& card = *evaluation.add_scorecards();
    for (const auto& [key, loss] : {std::pair("first", first), std::pair("second", second)}) {
      card.add_figures()->set_key(key);
      card.mutable_figures()->rbegin()->set_loss(loss);
    }
  }
  AddPerformanceProfiles(evaluation);
  EXPECT_THAT(evaluation.scorecards(0).profile().ratios(), ElementsAre(1, 10));
  EXPECT_DOUBLE_EQ(evaluation.scorecards(0).profile().aup(), 1.5);
  EXPECT_DOUBLE_EQ(evaluation.scorecards(1).profile().aup(), 1);
}

TEST(MetricsTest, RulesAreCountedOverallAndByCategory) {
  Trial trial =
      FlatsTrial({absl::StrReplaceAll(FlatsCsv(600, 3), {{"B,north", "B,south"}})}, {"rules"});
  v1::Constraint& range = *trial.table.add_constraints();
  range.set_name("small");
  range.mutable_range()->set_column("area");
  range.mutable_range()->set_high("80");
  const v1::Scorecard card = Score(trial);

  const v1::RuleScore broken = RuleOf(card, "town -> region");
  EXPECT_NEAR(broken.rate(), 1.0 / 6, 0.04);
  EXPECT_EQ(broken.rate_real(), 0);
  EXPECT_EQ(broken.grade(), v1::GRADE_POOR);
  EXPECT_EQ(broken.category_column(), "town");
  ASSERT_EQ(broken.categories_size(), 6);
  EXPECT_EQ(broken.categories(0).value(), "town B");
  EXPECT_EQ(broken.categories(0).rate(), 1);
  EXPECT_EQ(broken.categories(1).rate(), 0);

  // Real rows break this one as often.
  const v1::RuleScore declared = RuleOf(card, "small");
  EXPECT_TRUE(declared.declared());
  EXPECT_NEAR(declared.rate(), 0.25, 0.06);
  EXPECT_EQ(declared.grade(), v1::GRADE_GOOD);
}

TEST(MetricsTest, PointsAreCheckedAgainstTheirCategorysPolygon) {
  const auto places = [](int reach_of_b) {
    std::string csv = "zone,x,y\n";
    for (int i = 0; i < 200; ++i) {
      const double x = (i - i % 2 + 1) / 200.0;
      absl::StrAppend(&csv, i % 2 ? "b," : "a,", i % 2 ? 1 + reach_of_b * x : x, ",0.", 1 + i % 9,
                      "\n");
    }
    return csv;
  };
  Trial trial = {places(1), {places(2)}, "", {"rules"}};
  v1::Constraint& constraint = *trial.table.add_constraints();
  constraint.set_name("inside");
  v1::PolygonRule& polygon = *constraint.mutable_polygon();
  polygon.set_longitude("x");
  polygon.set_latitude("y");
  polygon.set_category("zone");
  polygon.set_geojson(R"({"type": "FeatureCollection", "features": [
    {"type": "Feature", "properties": {"name": "a"},
     "geometry": {"type": "Polygon", "coordinates": [[[0,0], [1,0], [1,1], [0,1], [0,0]]]}},
    {"type": "Feature", "properties": {"name": "b"},
     "geometry": {"type": "Polygon", "coordinates": [[[1,0], [2,0], [2,1], [1,1], [1,0]]]}}]})");
  const v1::RuleScore rule = RuleOf(Score(trial), "inside");
  EXPECT_EQ(rule.rate(), 0.25);
  EXPECT_EQ(rule.rate_real(), 0);
  ASSERT_EQ(rule.categories_size(), 2);
  EXPECT_EQ(rule.categories(0).value(), "b");
  EXPECT_EQ(rule.categories(0).rate(), 0.5);
}

TEST(MetricsTest, InventedKeysMustBeUniqueAndAgreeWithThemselves) {
  const auto orders = [](int first, int keys, int customers) {
    std::string csv = "order_id,customer_id,city\n";
    for (int i = 0; i < 400; ++i) {
      absl::StrAppend(&csv, "ORD-", first + i % keys, ",C", first + i % customers, ",city ", i % 4,
                      "\n");
    }
    return csv;
  };
  ASSERT_OK_AND_ASSIGN(
      const EvaluationOutput output,
      RunTrial(
          {orders(1000, 400, 80), {orders(5000, 400, 80), orders(5000, 300, 81)}, "", {"rules"}}));
  const auto& cards = output.evaluation.scorecards();
  EXPECT_EQ(GradeOf(cards[0], v1::ASPECT_FACTS), v1::GRADE_GOOD);
  EXPECT_EQ(RuleOf(cards[1], "order_id is unique").rate(), 0.25);
  EXPECT_GT(RuleOf(cards[1], "customer_id -> city").rate(), 0.5);
  EXPECT_GT(FigureOf(cards[1], "violations").value(), 0.5);
}

TEST(MetricsTest, ANewKeyOwesNothingToTheRealOneThatItEquals) {
  const auto trips = [](int shift) {
    std::string csv = "van_id,town\n";
    for (int i = 0; i < 1500; ++i) {
      const int van = i % 50;
      absl::StrAppend(&csv, "V", 100 + (van + shift) % 50, ",town ", van == 0 ? 0 : i / 50 % 7,
                      "\n");
    }
    return csv;
  };
  EXPECT_THAT(Score({trips(0), {trips(1)}, "", {"rules"}}).rules(), IsEmpty());
}

TEST(MetricsTest, OneBreakInThreeRowsIsNoPoorGrade) {
  const v1::Scorecard card = Score(
      FlatsTrial({"town,region,area,rent,lift\ntown A,south,30,300,no\ntown A,north,30,300,no\n"
                  "town A,north,40,400,no\n"},
                 {"rules"}));
  EXPECT_NEAR(RuleOf(card, "town -> region").rate(), 1.0 / 3, 1e-9);
  EXPECT_NE(RuleOf(card, "town -> region").grade(), v1::GRADE_POOR);
}

TEST(MetricsTest, TheResultIsRepeatable) {
  Trial trial = {FlatsCsv(150, 1), {FlatsCsv(150, 3)}};
  trial.target = "rent";
  EXPECT_EQ(Score(trial).SerializeAsString(), Score(trial).SerializeAsString());
}

TEST(MetricsTest, TinyAndExtremeTablesGetNoVerdictOfTrust) {
  for (const char* csv : {"x,y\n1,a\n2,b\n", "x,y\n1,\n1,\n1,\n",
                          "x,y\n1e308,1\n-1e308,2\n1.5e308,3\n0,4\n5,\n6,7\n"}) {
    const v1::Scorecard card = Score({.real = csv, .synthetic = {"x,y\n7,\n"}, .target = "y"});
    EXPECT_NE(card.verdict().grade(), v1::GRADE_GOOD) << csv;
    for (const v1::Figure& figure : card.figures()) EXPECT_TRUE(std::isfinite(figure.value()));
  }
}

TEST(MetricsTest, LongListsAreCutToFitOneMessage) {
  v1::Evaluation evaluation;
  v1::Scorecard& card = *evaluation.add_scorecards();
  for (int i = 0; i < 5000; ++i) card.add_pairs()->set_first(std::string(1000, 'x'));
  card.add_columns()->set_column("kept");
  FitInOneMessage(evaluation);
  EXPECT_LE(evaluation.ByteSizeLong(), 2 << 20);
  EXPECT_GT(card.pairs_size(), 1000);
  EXPECT_EQ(card.columns_size(), 1);
  EXPECT_THAT(evaluation.notes(), testing::Not(IsEmpty()));
}

TEST(MetricsTest, AnErrorFromTheTickEndsTheWork) {
  std::atomic<int> ticks = 0;
  Trial trial = FlatsTrial({FlatsCsv(1000, 3)});
  trial.tick = [&] { return ++ticks < 50 ? absl::OkStatus() : absl::CancelledError("stop"); };
  EXPECT_THAT(RunTrial(trial), FailsWith(StatusCode::kCancelled, "stop"));
  EXPECT_LT(ticks, 100);
}

TEST(MetricsTest, AnUnknownTargetOrMetricIsRefused) {
  Trial trial = FlatsTrial({FlatsCsv(10, 3)}, {"beauty"});
  EXPECT_THAT(RunTrial(trial), FailsWith(StatusCode::kInvalidArgument, "use shape, trend"));
  trial.metrics.clear();
  trial.target = "price";
  EXPECT_THAT(RunTrial(trial), FailsWith(StatusCode::kInvalidArgument, "\"price\" is not a col"));
}

}  // namespace
}  // namespace tabgen::report
