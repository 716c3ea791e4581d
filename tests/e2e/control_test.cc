// Specs, conditions, rebalancing and imputing, as a user asks for them.
#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_replace.h"

#include "tests/e2e/service_test.h"

namespace tabgen {
namespace {

using ::testing::AllOf;
using ::testing::AnyOf;
using ::testing::Contains;
using ::testing::Each;
using ::testing::Ge;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Lt;
using ::testing::Not;
using ::testing::SizeIs;

class ControlTest : public ServiceTest {
 protected:
  void SetUp() override { StartServer(); }

  void TrainFast() const {
    OutputOf(FastSubmit(table) + Arguments{"--model", "orders", "--rows", "0"});
  }

  static Arguments Sample(const Arguments& options) {
    return Arguments{"sample", "orders", "--rows", "400", "--seed", "2"} + options;
  }
};

TEST_F(ControlTest, AWrittenSpecChangesNothingUntilItIsEdited) {
  OutputOf({"profile", table, "--write-spec", Path("spec.yaml")});
  const Arguments submit = FastSubmit(table) + Arguments{"--spec", Path("spec.yaml")};
  EXPECT_EQ(OutputOf(submit), OutputOf(FastSubmit(table)));

  const std::string written = FileContents(Path("spec.yaml"));
  folder.Write("spec.yaml", absl::StrReplaceAll(written, {{"type: email", "drop: yes"},
                                                          {"# rows: 1000", "rows: 300"},
                                                          {"# constraints:", R"(constraints:
      - range: {column: quantity, low: 2, high: 3}
      - allowed: {column: region, values: [North, South]})"}}));
  const std::string rows = OutputOf(submit);
  EXPECT_THAT(rows, Not(HasSubstr("email")));
  EXPECT_THAT(ColumnOf(rows, "quantity"), AllOf(SizeIs(300), Each(AnyOf("2", "3"))));
  EXPECT_THAT(ColumnOf(rows, "region"), Each(AnyOf("North", "South")));

  folder.Write("spec.yaml", "train:\n  max_tim: 1m\n");
  EXPECT_THAT(RunClient(submit), FailsSaying("line 2: train has no key \"max_tim\"; did you mean"));
}

TEST_F(ControlTest, RowsMeetConditionsAndShares) {
  TrainFast();
  std::string rows =
      OutputOf(Sample({"--where", "product in (Tent, USB cable)", "--where", "region!=West",
                       "--where", "2024-03-01<=delivered<2024-06-01"}));
  ExpectOrders(rows, 400);
  EXPECT_THAT(ColumnOf(rows, "product"), Each(AnyOf("Tent", "USB cable")));
  EXPECT_THAT(ColumnOf(rows, "region"), Not(Contains("West")));
  EXPECT_THAT(ColumnOf(rows, "delivered"), Each(AllOf(Ge("2024-03-01"), Lt("2024-06-01"))));

  // The other columns follow: only these two products cost that much, and they are 1 order in 18.
  const auto products = ColumnOf(OutputOf(Sample({"--where", "value>$180.00"})), "product");
  EXPECT_GT(std::ranges::count(products, "Monitor") + std::ranges::count(products, "Tent"), 200);

  rows = OutputOf(Sample({"--balance", "region"}));
  EXPECT_NEAR(std::ranges::count(ColumnOf(rows, "region"), "North"), 100, 4);
  rows = OutputOf(Sample({"--balance", "express", "--share", "true=90%"}));
  EXPECT_NEAR(std::ranges::count(ColumnOf(rows, "express"), "true"), 360, 4);

  EXPECT_THAT(RunClient(Sample({"--where", "town=Paris"})), FailsSaying("town"));
  EXPECT_THAT(RunClient(Sample({"--where", "city=Atlantis"})), FailsSaying("city"));
  EXPECT_THAT(RunClient(Sample({"--where", "city=Paris", "--where", "region=North"})),
              FailsSaying("region"));
}

TEST_F(ControlTest, ImputeFillsOnlyMissingCellsAndLeavesNothingBehind) {
  TrainFast();
  const std::string real = FileContents(table);
  const std::string gaps = folder.Write("gaps.csv", absl::StrReplaceAll(real, {{",North,", ",,"}}));
  const std::vector<std::string> real_ratings = ColumnOf(real, "rating");
  for (const Arguments& options : {Arguments{}, Arguments{"--draw"}}) {
    const Outcome outcome = RunClient(Arguments{"impute", "orders", gaps} + options);
    ASSERT_THAT(outcome, Succeeds());
    EXPECT_THAT(outcome.err, HasSubstr("real data"));
    for (const char* name : {"order_id", "ordered", "email", "value", "region", "delivered"}) {
      EXPECT_EQ(ColumnOf(outcome.out, name), ColumnOf(real, name)) << name;
    }
    const std::vector<std::string> ratings = ColumnOf(outcome.out, "rating");
    EXPECT_THAT(ratings, Each(Not(IsEmpty())));
    EXPECT_TRUE(std::ranges::equal(
        real_ratings, ratings,
        [](const auto& given, const auto& filled) { return given.empty() || given == filled; }));
  }
  EXPECT_THAT(RunClient({"impute", "orders", folder.Write("other.csv", "a,b\n1,2\n")}),
              FailsSaying("order_id"));
  EXPECT_THAT(*Api().ListDatasets(), SizeIs(1));
  EXPECT_THAT(*Api().ListJobs(), SizeIs(1));
}

}  // namespace
}  // namespace tabgen
