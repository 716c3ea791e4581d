// Outliers, withheld labels and copies of rows.

#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include <random>
#include <set>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"

#include "worker/codec/column_codec.h"
#include "worker/codec/copies.h"
#include "worker/codec/fit_column.h"
#include "worker/profile/privacy/protect.h"

namespace tabgen {
namespace {

using testing::ElementsAre;

// A column of whole numbers and labels.
struct TestColumn {
  explicit TestColumn(const std::vector<std::string>& texts) {
    column.set_type(v1::COLUMN_TYPE_INTEGER);
    std::map<std::string, int32_t> codes;
    for (const std::string& text : texts) {
      const auto [entry, added] = codes.emplace(text, codes.size());
      if (added) cells.values.push_back(text);
      cells.codes.push_back(entry->second);
    }
  }

  v1::ColumnCoding Fit(ColumnNeeds needs = {}) {
    needs.rarity.threshold = 5;
    v1::ColumnCoding coding;
    pieces = FitColumn(ColumnView(cells, column), needs, coding);
    return coding;
  }

  TextColumn cells;
  v1::Column column;
  std::vector<int32_t> pieces;
};

// `rows` numbers from `draw`, which is given a random one, and then `extra`.
TestColumn Numbers(int rows, const std::function<int64_t(int64_t)>& draw,
                   const std::vector<int64_t>& extra = {}) {
  std::mt19937 random(rows);
  std::vector<std::string> texts;
  texts.reserve(rows + extra.size());
  for (int row = 0; row < rows; ++row) texts.push_back(absl::StrCat(draw(random())));
  for (const int64_t number : extra) texts.push_back(absl::StrCat(number));
  return TestColumn(texts);
}

std::set<double> Bounds(const v1::ColumnCoding& coding) {
  std::set<double> bounds;
  for (const v1::Piece& piece : coding.pieces()) {
    if (piece.has_low()) bounds.insert({piece.low(), piece.high()});
  }
  return bounds;
}

TEST(OutlierTest, NoBoundComesNearAFarOutlierInATableOfAnySize) {
  for (const int rows : {6, 20, 200, 5000}) {
    for (const bool keep_all : {false, true}) {
      const std::set<double> bounds = Bounds(
          Numbers(rows, [](int64_t any) { return 40000 + any % 20000; }, {-7654321, 987654321})
              .Fit({.keep_all = keep_all}));
      EXPECT_GT(*bounds.begin(), 0) << rows;
      EXPECT_LT(*bounds.rbegin(), 100000) << rows;
    }
  }
}

TEST(OutlierTest, AColumnOfFewValuesKeepsOnlyItsCommonOnes) {
  const auto rating = [](int64_t any) { return 10 * (1 + any % 3); };
  EXPECT_THAT(Bounds(Numbers(200, rating, {17, 990, 990}).Fit()), ElementsAre(10, 20, 30));
  EXPECT_THAT(Bounds(Numbers(30, rating, {990}).Fit()), ElementsAre(10, 20, 30));
  EXPECT_THAT(Bounds(Numbers(200, [](int64_t) { return 0; }, {4711}).Fit()), ElementsAre(0));
}

TEST(OutlierTest, OutliersDoNotCoverForEachOther) {
  std::vector<int64_t> group(12);
  std::iota(group.begin(), group.end(), 900001);
  for (const int64_t values : {3, 1000}) {
    const auto draw = [&](int64_t any) { return any % values; };
    EXPECT_LT(*Bounds(Numbers(500, draw, group).Fit()).rbegin(), 2 * values);
  }
}

TEST(OutlierTest, TheEndsOfALongTailMoveButTheTailStays) {
  TestColumn column = Numbers(3000, [](int64_t any) { return 1000000000 / (100 + any % 100000); });
  const ColumnView view(column.cells, column.column);
  const std::set<double> bounds = Bounds(column.Fit());
  const auto from_top = [&](int rank) {
    return view.NumberOfCode(view.number_codes().rbegin()[rank]);
  };
  for (int rank = 0; rank < 4; ++rank) EXPECT_FALSE(bounds.contains(from_top(rank)));
  EXPECT_LT(*bounds.rbegin(), from_top(0));
  EXPECT_GT(*bounds.rbegin(), from_top(15));
}

TEST(OutlierTest, OneBetweenTwoCrowdsIsHiddenToo) {
  const auto draw = [](int64_t any) { return (any % 7 == 0 ? 1000000 : 0) + any / 7 % 1000; };
  const std::set<double> bounds = Bounds(Numbers(700, draw, {456789}).Fit());
  EXPECT_GT(*bounds.upper_bound(10000), 990000);
}

TEST(OutlierTest, AHandfulOfNumbersAreAllReplaced) {
  const std::set<double> bounds = Bounds(TestColumn({"", "48213", "", "51877", ""}).Fit());
  EXPECT_THAT(bounds, testing::Each(testing::AllOf(testing::Gt(40000), testing::Lt(48213))));
}

TEST(OutlierTest, OneThatADependencyMustTellApartIsWithheld) {
  TestColumn column = Numbers(200, [](int64_t any) { return 1 + any % 3; }, {99});
  const v1::ColumnCoding coding = column.Fit({.keep_all = true});
  EXPECT_THAT(Bounds(coding), ElementsAre(1, 2, 3));
  EXPECT_TRUE(coding.pieces(column.pieces.back()).withheld());
}

TEST(OutlierTest, AFormulasRangeLeavesThemOut) {
  TestColumn column = Numbers(300, [](int64_t any) { return 100 + any % 900; }, {987654});
  ColumnNeeds needs;
  for (const int32_t code : column.cells.codes)
    needs.computed.push_back(std::stod(column.cells.values[code]));
  EXPECT_THAT(column.Fit(needs).result_range().high(),
              testing::AllOf(testing::Gt(950), testing::Lt(3000)));
}

TEST(OutlierTest, ManyItemsOfOneOwnerAreStillRare) {
  TestColumn column =
      Numbers(200, [](int64_t any) { return any % 3; }, std::vector<int64_t>(9, 777));
  EXPECT_TRUE(Bounds(column.Fit()).contains(777));
  std::vector<int32_t> owners(209, 200);
  std::iota(owners.begin(), owners.begin() + 200, 0);
  EXPECT_FALSE(Bounds(column.Fit({.rarity = {.owners = owners}})).contains(777));
}

TEST(LabelsTest, WithheldOnesShareTheLastPieceAndSymbolAndHaveNoText) {
  TestColumn column(
      {absl::StrCat(kWithheldMark, 1), "a", "a", absl::StrCat(kWithheldMark, 2), "b"});
  const v1::ColumnCoding coding = column.Fit();
  EXPECT_THAT(column.pieces, ElementsAre(2, 0, 0, 2, 1));
  EXPECT_THAT(coding.symbol_ends(), ElementsAre(1, 2, 3));
  EXPECT_TRUE(coding.pieces(2).withheld() && !coding.pieces(2).has_text());
}

TEST(LabelsTest, ADistinctLabelKeepsItsSymbolUnderACap) {
  TestColumn column({"a", "a", "a", "b", "b", "c", "c", "end"});
  const v1::ColumnCoding coding = column.Fit({.most_label_symbols = 2, .distinct_label = "end"});
  EXPECT_EQ(coding.pieces(0).text(), "end");
  EXPECT_THAT(coding.symbol_ends(), ElementsAre(1, 2, 4));
}

// The input has 2,000 draws from 20,000 numbers. Gives the share of copies of its unique rows in a
// limited sample from a model that repeats an input row with the probability `memory`.
double LimitedCopyRate(double memory) {
  constexpr int kRange = 20000;
  constexpr int kRows = 20000;
  TestColumn column = Numbers(2000, [](int64_t any) { return any % kRange; });
  column.Fit();
  const std::vector<ColumnView> views = {ColumnView(column.cells, column.column)};
  std::set<double> unique;
  for (const int32_t code : views[0].number_codes()) {
    if (views[0].counts()[code] == 1) unique.insert(views[0].NumberOfCode(code));
  }
  std::seed_seq seed = {1};
  std::mt19937 random(seed);
  const auto uniform = [&] { return (random() + 0.5) * 0x1p-32; };
  const auto draw = [&] {
    return std::vector<Cell>{{.number = uniform() < memory
                                            ? views[0].number(random() % 2000)
                                            : static_cast<double>(random() % kRange)}};
  };
  CopyCounter counter(views, {&column.pieces, 1}, /*held_out=*/{});
  for (int row = 0; row < kRows; ++row) counter.Observe(draw());
  const v1::CopyLimit limit = counter.Limit();
  int copies = 0;
  for (int row = 0; row < kRows; ++row) {
    std::vector<Cell> cells = draw();
    while (ShouldRedraw(limit, cells, uniform())) cells = draw();
    copies += unique.contains(cells[0].number) ? 1 : 0;
  }
  return static_cast<double>(copies) / kRows;
}

TEST(CopiesTest, AreBroughtDownToChanceAndNoFurther) {
  // A fresh draw hits one of the 1,810 or so unique numbers.
  for (const double memory : {0.0, 0.2, 0.8})
    EXPECT_NEAR(LimitedCopyRate(memory), 0.09, 0.02) << memory;
}

TEST(CopiesTest, AreChanceWhereUnseenRowsAreHitAsOften) {
  // Every other number once, as in a table with a row for each month. The first tenth is held out.
  int64_t next = 0;
  TestColumn column = Numbers(2000, [&](int64_t /*any*/) { return 2 * next++; });
  column.Fit();
  const std::vector<ColumnView> views = {ColumnView(column.cells, column.column)};
  std::vector<int64_t> held_out(200);
  std::iota(held_out.begin(), held_out.end(), 0);
  const auto limit_of_model_from = [&](int least) {
    CopyCounter counter(views, {&column.pieces, 1}, held_out);
    for (int number = least; number < 4000; ++number) {
      counter.Observe(std::vector<Cell>{{.number = static_cast<double>(number)}});
    }
    return counter.Limit();
  };
  EXPECT_EQ(limit_of_model_from(0).unique_rows(), "");
  // This model hits only rows that it has seen.
  EXPECT_NE(limit_of_model_from(400).unique_rows(), "");
}

}  // namespace
}  // namespace tabgen
