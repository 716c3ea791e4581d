#include <cmath>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"

#include "tests/status_testing.h"
#include "tests/worker/coded_table.h"
#include "tests/worker/sample/ignorant_decoder.h"
#include "worker/sample/calibration.h"
#include "worker/sample/sample_plan.h"

namespace tabgen {
namespace {

using testing::ElementsAre;
using testing::Pair;

TEST(DrawsTest, SpreadsEachFieldEvenlyAndFieldsIndependently) {
  const Draws draws(7, 40);
  std::set<int> strata;
  std::map<std::pair<int, int>, int> squares;
  for (int64_t row = 0; row < 1024; ++row) {
    strata.insert(static_cast<int>(draws.Uniform({.row = row, .field = 39}) * 1024));
    ++squares[{draws.Uniform({.row = row, .field = 2}) * 4,
               draws.Uniform({.row = row, .field = 3}) * 4}];
  }
  EXPECT_EQ(strata.size(), 1024);
  EXPECT_THAT(squares, testing::Each(Pair(testing::_, 64)));
}

TEST(DrawsTest, OneRowIsUniformOverSeedsAndRedraws) {
  double over_seeds = 0;
  double over_redraws = 0;
  for (int i = 0; i < 2000; ++i) {
    over_seeds += std::pow(Draws(i, 2).Uniform({.field = 1}), 2) / 2000;
    over_redraws += std::pow(Draws(0, 2).Uniform(DrawKey().Fork(i)), 2) / 2000;
  }
  EXPECT_NEAR(over_seeds, 1.0 / 3, 0.02);
  EXPECT_NEAR(over_redraws, 1.0 / 3, 0.02);
}

TEST(CellDistributionTest, SharesASymbolsChanceAmongItsAllowedPieces) {
  // Symbol 0 has the pieces a and b, and symbol 1 has c, d and e.
  v1::ColumnCoding coding;
  for (const int count : {1, 3, 2, 1, 1}) {
    v1::Piece& piece = *coding.add_pieces();
    piece.set_count(count);
    piece.set_text("");
  }
  coding.add_symbol_ends(2);
  coding.add_symbol_ends(5);
  const ColumnCodec codec(v1::Column::default_instance(), coding);
  Allowed allowed;
  allowed.Reset(codec.whole());
  allowed.Intersect({{codec.OfPiece(1), codec.OfPiece(2), codec.OfPiece(4)}});
  CellDistribution distribution;
  distribution.Set(codec, allowed, /*probabilities=*/{{0.2, 0.8}});
  distribution.Scale({{2, 1}});

  std::map<int32_t, int> drawn;
  for (int i = 0; i < 900; ++i) ++drawn[distribution.Quantile((i + 0.5) / 900).piece];
  EXPECT_THAT(drawn, ElementsAre(Pair(1, 300), Pair(2, 400), Pair(4, 200)));
}

// Two ways to the region, and a sum that takes two columns to determine.
std::string TangledCsv() {
  return RandomCsv("city,depot,region,a,b,mix", 3000, [](const Below& below) {
    const int region = below(4);
    const int a = below(5);
    const int b = below(5);
    return absl::StrCat("c", region + 4 * below(5), ",d", region + 4 * below(3), ",r", region, ",",
                        a, ",", b, ",m", a * b % 3);
  });
}

TEST(BlockSamplerTest, KeepsDependenciesInAnyOrderWithoutTheModelsHelp) {
  for (const v1::ColumnOrder order : {v1::COLUMN_ORDER_FD, v1::COLUMN_ORDER_FILE}) {
    v1::TableSpec spec;
    spec.set_order(order);
    ASSERT_OK_AND_ASSIGN(const auto rows,
                         SampleIgnorantly(CodeTable(TangledCsv(), spec).coding, 1000));
    std::set<std::string> cities;
    for (const TextRow& row : rows) {
      const auto number = [&](int column) { return std::stoi(row[column].substr(1)); };
      ASSERT_EQ(number(0) % 4, number(2));
      ASSERT_EQ(number(1) % 4, number(2));
      ASSERT_EQ(std::stoi(row[3]) * std::stoi(row[4]) % 3, number(5));
      cities.insert(row[0]);
    }
    EXPECT_EQ(cities.size(), 20);
  }
}

TEST(BlockSamplerTest, NamesAFactThatCannotBeKept) {
  v1::RowCoding coding = CodeTable("a,b\nx,p\nx,q\ny,p\ny,q\n").coding;
  for (const int32_t other : {0, 1}) {
    v1::StoredFact& fact = *coding.add_facts();
    fact.mutable_fact()->set_name(other == 0 ? "equal" : "unequal");
    *fact.mutable_columns() = coding.order();
    for (const int32_t piece : {0, other, 1, 1 - other}) fact.add_combinations(piece);
  }
  EXPECT_THAT(SampleIgnorantly(coding, 5),
              FailsWith(absl::StatusCode::kFailedPrecondition, "\"unequal\""));
}

TEST(CalibrationTest, BringsSharesToTheInputs) {
  int rare = 0;
  v1::RowCoding coding = CodeTable(RandomCsv("kind,other", 1000, [&](const Below& below) {
                           const bool is_rare = below(10) == 0;
                           rare += is_rare;
                           return absl::StrCat(is_rare ? "rare," : "usual,", below(5));
                         })).coding;
  const auto sampled_rare = [&] {
    const std::vector<TextRow> rows = SampleIgnorantly(coding, 1000).value();
    return std::ranges::count(rows, "rare", [](const TextRow& row) { return row[0]; });
  };
  EXPECT_NEAR(sampled_rare(), 500, 5);
  ASSERT_OK(
      Calibrate(std::make_unique<IgnorantDecoder>(RowCodec(coding)), 4096, absl::OkStatus, coding));
  EXPECT_NEAR(sampled_rare(), rare, 5);
}

TEST(SamplePlanTest, BlocksTileTheRowsAndStartShort) {
  const SamplePlan plan = {.block_rows = 512};
  std::vector<int64_t> sizes;
  for (int64_t row = 0; row < 1500; row += sizes.back()) {
    const RowRange block = plan.BlockOf(row);
    ASSERT_EQ(block.begin, row);
    ASSERT_EQ(plan.BlockOf(block.end - 1).begin, row);
    sizes.push_back(block.size());
  }
  EXPECT_THAT(sizes, ElementsAre(128, 128, 256, 512, 512));
}

}  // namespace
}  // namespace tabgen
