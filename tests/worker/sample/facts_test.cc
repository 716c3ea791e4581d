// Each kind of fact, from its discovery to rows that keep it without the model's help.

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <set>

#include "absl/strings/str_cat.h"

#include "tests/status_testing.h"
#include "tests/worker/coded_table.h"
#include "tests/worker/sample/ignorant_decoder.h"
#include "worker/sample/calibration.h"

namespace tabgen {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;

std::vector<std::string> FactNames(const v1::RowCoding& coding) {
  std::vector<std::string> names;
  for (const v1::StoredFact& stored : coding.facts()) names.push_back(stored.fact().name());
  return names;
}

// The parameter is the column order.
class FactsTest : public testing::TestWithParam<v1::ColumnOrder> {
 protected:
  FactsTest() { spec.set_order(GetParam()); }

  std::vector<TextRow> Sample(const std::string& csv) {
    coding = CodeTable(csv, spec).coding;
    EXPECT_OK(Calibrate(std::make_unique<IgnorantDecoder>(RowCodec(coding)), 2048, absl::OkStatus,
                        coding));
    return SampleIgnorantly(coding, 4000).value();
  }

  v1::TableSpec spec;
  v1::RowCoding coding;
};

INSTANTIATE_TEST_SUITE_P(Orders, FactsTest,
                         testing::Values(v1::COLUMN_ORDER_FD, v1::COLUMN_ORDER_FILE));

std::string StaysCsv() {
  return RandomCsv("end,start", 3000, [](const Below& below) {
    const int start = below(5000);
    const int end = start + below(120);
    return std::format("{},{:.1f}", below(20) == 0 ? "" : std::format("{:.1f}", end / 10.0),
                       start / 10.0);
  });
}

int64_t CountSwapped(const std::vector<TextRow>& rows) {
  return std::ranges::count_if(rows, [](const TextRow& row) {
    return !row[0].empty() && std::stod(row[0]) < std::stod(row[1]);
  });
}

TEST_P(FactsTest, KeepsAnOrderBetweenColumnsUnlessItIsTurnedOff) {
  EXPECT_EQ(CountSwapped(Sample(StaysCsv())), 0);
  EXPECT_THAT(FactNames(coding), ElementsAre("start <= end"));
  spec.add_disabled_facts("start <= end");
  EXPECT_GT(CountSwapped(Sample(StaysCsv())), 1000);
}

TEST_P(FactsTest, BreaksAFactNoMoreOftenThanTheInputDoes) {
  const std::string csv = RandomCsv("end,start", 3000, [](const Below& below) {
    const int start = 100 + below(5000);
    return absl::StrCat(below(50) == 0 ? start - 1 - below(90) : start + below(120), ",", start);
  });
  const int64_t swapped = CountSwapped(Sample(csv));
  ASSERT_EQ(coding.facts_size(), 1);
  EXPECT_GT(swapped, 0);
  EXPECT_LE(swapped, coding.facts(0).fact().exceptions() * 4000 / 3000);
}

TEST_P(FactsTest, KeepsImplicationsAndJointMissingness) {
  const std::string csv =
      RandomCsv("area,garage,year", 1500, [](const Below& below) -> std::string {
        if (below(5) == 0) return "0,none,NA";
        return absl::StrCat(100 + below(3000), below(2) == 0 ? ",attached," : ",detached,",
                            1900 + below(120));
      });
  int without = 0;
  for (const TextRow& row : Sample(csv)) {
    ASSERT_EQ(row[1] == "none", row[0] == "0");
    ASSERT_EQ(row[1] == "none", row[2] == "NA");
    without += row[1] == "none";
  }
  EXPECT_NEAR(without, 800, 120);
}

TEST_P(FactsTest, KeepsANumberInItsLabelsRange) {
  const auto grade = [](double score) { return score < 40 || score > 90 ? "odd" : "usual"; };
  for (const bool label_first : {true, false}) {
    const std::string csv =
        RandomCsv(label_first ? "grade,score" : "score,grade", 600, [&](const Below& below) {
          const double score = below(100000) / 1000.0;
          return label_first ? std::format("{},{:.3f}", grade(score), score)
                             : std::format("{:.3f},{}", score, grade(score));
        });
    for (const TextRow& row : Sample(csv))
      ASSERT_EQ(row[!label_first], grade(std::stod(row[label_first])));
    EXPECT_THAT(FactNames(coding), ElementsAre("range of score -> grade"));
  }
}

TEST_P(FactsTest, ComputesChainsOfSumsAndProducts) {
  const std::string csv =
      RandomCsv("count,price,net,tax,rebate,total", 2000, [](const Below& below) {
        const int count = 1 + below(9);
        const int price = 500 + below(50000);
        const int net = count * price;
        const int tax = (net + 2) / 5;
        const int rebate = below(400);
        return std::format("{},{:.2f},{:.2f},{:.2f},{:.2f},{:.2f}", count, price / 100.0,
                           net / 100.0, tax / 100.0, rebate / 100.0, (net + tax - rebate) / 100.0);
      });
  std::set<std::string> totals;
  for (const TextRow& row : Sample(csv)) {
    const auto at = [&](int column) { return std::stod(row[column]); };
    ASSERT_NEAR(at(2), at(0) * at(1), 1e-6);
    ASSERT_NEAR(at(3), at(2) / 5, 0.0051);
    ASSERT_NEAR(at(5), at(2) + at(3) - at(4), 1e-6);
    totals.insert(row[5]);
  }
  EXPECT_GT(totals.size(), 3000);
  EXPECT_THAT(FactNames(coding), Contains("total = net + tax - rebate"));
}

TEST_P(FactsTest, ModelsTheRemainderOfANearSum) {
  const std::string csv = RandomCsv("a,b,whole", 2000, [](const Below& below) {
    const int a = below(10000);
    const int b = below(10000);
    return absl::StrCat(a, ",", b, ",", a + b + (below(4) == 0 ? 7 : 0));
  });
  std::multiset<int> remainders;
  for (const TextRow& row : Sample(csv))
    remainders.insert(std::stoi(row[2]) - std::stoi(row[0]) - std::stoi(row[1]));
  EXPECT_EQ(remainders.count(0) + remainders.count(7), 4000);
  EXPECT_NEAR(remainders.count(7), 1000, 150);
}

TEST_P(FactsTest, MultipliesByALookedUpPriceAndKeepsTheZerosOfCancelledOrders) {
  const std::string csv = RandomCsv("product,price,litres,total", 3000, [](const Below& below) {
    const int product = below(20);
    const int litres = 1 + below(5000);
    return absl::StrCat("p", product, ",", 3 + product / 2, ",", litres, ",",
                        below(20) == 0 ? 0 : litres * (3 + product / 2));
  });
  int cancelled = 0;
  for (const TextRow& row : Sample(csv)) {
    cancelled += row[3] == "0";
    ASSERT_TRUE(row[3] == "0" || std::stoi(row[3]) == std::stoi(row[1]) * std::stoi(row[2]));
  }
  EXPECT_NEAR(cancelled, 200, 60);
}

TEST_P(FactsTest, SolvesASumForAnotherTermIfItsTotalDeterminesALabel) {
  const auto grade = [](int total) { return total > 30 ? "pass" : "fail"; };
  const std::string csv = RandomCsv("total,grade,a,b,c", 2000, [&](const Below& below) {
    const std::array parts = {below(20), below(20), below(20)};
    const int total = parts[0] + parts[1] + parts[2];
    return absl::StrCat(total, ",", grade(total), ",", parts[0], ",", parts[1], ",", parts[2]);
  });
  for (const TextRow& row : Sample(csv)) {
    ASSERT_EQ(std::stoi(row[0]), std::stoi(row[2]) + std::stoi(row[3]) + std::stoi(row[4]));
    ASSERT_EQ(row[1], grade(std::stoi(row[0])));
  }
}

TEST_P(FactsTest, ColumnsThatAreZeroTogetherAreNoMultiples) {
  const std::string csv = RandomCsv("claims,amount", 2000, [](const Below& below) {
    return below(14) == 0 ? absl::StrCat(1 + below(5), ",", 100 + below(9000)) : "0,0";
  });
  for (const TextRow& row : Sample(csv)) ASSERT_EQ(row[0] == "0", row[1] == "0");
  EXPECT_THAT(FactNames(coding), testing::Each(testing::Not(testing::HasSubstr("*"))));
}

TEST_P(FactsTest, ARoughSumIsNotSolvedForATermAsSmallAsItsRemainder) {
  Sample(RandomCsv("planned,actual,delay", 2000, [](const Below& below) {
    const int planned = below(20000);
    const int delay = below(30);
    return absl::StrCat(planned, ",", planned + delay + (below(3) == 0 ? 40 : 0), ",", delay);
  }));
  EXPECT_THAT(FactNames(coding), testing::Each(testing::Not(testing::StartsWith("delay ="))));
}

TEST_P(FactsTest, TimesThatAreWrittenAsNumbersDifferByMinutes) {
  const auto clock = [](int minutes) { return minutes / 60 * 100 + minutes % 60; };
  const std::string csv = RandomCsv("planned,delay,actual", 2000, [&](const Below& below) {
    const int planned = 5 * below(270);
    const int delay = below(90);
    return absl::StrCat(clock(planned), ",", delay, ",", clock(planned + delay));
  });
  for (const TextRow& row : Sample(csv)) {
    const int planned = std::stoi(row[0]);
    ASSERT_LT(planned % 100, 60);
    ASSERT_EQ(row[2], absl::StrCat(clock(planned / 100 * 60 + planned % 100 + std::stoi(row[1]))));
  }
}

// Nine round islands, three to a side.
TEST_P(FactsTest, KeepsPointsOnTheirIsland) {
  const auto distance = [](int island, double x, double y) {
    return std::hypot(x - 3 * (island % 3), y - 3 * std::floor(island / 3.0));
  };
  const std::string csv = RandomCsv("island,x,y", 3000, [&](const Below& below) {
    const int island = below(9);
    if (below(100) == 0) return std::string("i4,-20.000,-20.000");  // Stands for "unknown".
    while (true) {
      const double x = below(9000) / 1000.0 - 1.5;
      const double y = below(9000) / 1000.0 - 1.5;
      if (distance(island, x, y) < 1) return std::format("i{},{:.3f},{:.3f}", island, x, y);
    }
  });
  int near_the_shore = 0;
  int unknown = 0;
  for (const TextRow& row : Sample(csv)) {
    if (row[1] == "-20.000" && row[2] == row[1]) {
      ++unknown;
      continue;
    }
    const double out = distance(row[0][1] - '0', std::stod(row[1]), std::stod(row[2]));
    ASSERT_LT(out, 1.05);
    near_the_shore += out > 0.8;
  }
  EXPECT_GT(near_the_shore, 800);
  EXPECT_GT(unknown, 15);
  EXPECT_THAT(FactNames(coding), Contains("region of x, y by island"));
}

TEST(AccidentalFactsTest, IndependentColumnsHaveNone) {
  for (const int rows : {12, 40, 300, 3000}) {
    const std::string csv =
        RandomCsv("a,b,c,small,large,skewed,label,flag,sparse", rows, [](const Below& below) {
          return absl::StrCat(below(1000), ",", below(1000), ",", below(1000), ",", below(5), ",",
                              5000 + below(9000), ",", below(3) == 0 ? below(900) : 0, ",l",
                              below(12), ",", below(30) == 0 ? "yes" : "no", ",",
                              below(2) == 0 ? "" : absl::StrCat(below(70)));
        });
    std::vector<std::string> names = FactNames(CodeTable(csv).coding);
    std::erase_if(names, [](const std::string& name) { return name.starts_with("(constant)"); });
    EXPECT_THAT(names, IsEmpty()) << rows << " rows";
  }
}

TEST(AccidentalFactsTest, TurningOffAnUnknownFactIsAnError) {
  v1::TableSpec spec;
  spec.add_disabled_facts("a <= b");
  EXPECT_THAT(PrepareTable(ReadTable("a,b\n1,2\n", "t.csv", {}).value(), spec,
                           ProfileEffort::kQuick, absl::OkStatus),
              FailsWith(absl::StatusCode::kInvalidArgument, "\"a <= b\""));
}

}  // namespace
}  // namespace tabgen
