#include <cmath>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "gmock/gmock.h"

#include "tests/worker/coded_table.h"
#include "worker/codec/row_codec.h"

namespace tabgen {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::Key;
using testing::MatchesRegex;
using testing::Pair;

// The texts at `per_row` even steps through each row's part of the first column's axis.
std::map<std::string, int> Texts(const std::string& csv, int per_row = 1) {
  // These tests are about the coding, which must not have to hide rare cells.
  v1::TableSpec spec;
  spec.set_privacy_threshold(1);
  const RowCodec codec(CodeTable(csv, spec).coding);
  const ColumnCodec& column = codec.columns()[0];
  std::map<std::string, int> texts;
  int32_t symbol = 0;
  for (int step = 0; step < column.whole().end * per_row; ++step) {
    const double position = (step + 0.5) / per_row;
    while (position >= column.symbol_edges()[symbol + 1]) ++symbol;
    std::string text;
    column.AppendText(column.At(symbol, position), text);
    ++texts[text];
  }
  return texts;
}

TEST(CodingTest, LabelsKeepTheirTextsAndShares) {
  EXPECT_THAT(Texts("a,b\n\"x, y\",1\n,2\n\"x, y\",3\nNA,4\n"),
              ElementsAre(Pair("", 1), Pair("NA", 1), Pair("x, y", 2)));
}

TEST(CodingTest, AColumnThatHasShownItsValuesGetsNoNewOnes) {
  const std::string csv =
      RandomCsv("a", 200, [](const Below& below) { return absl::StrCat(1 + below(3)); }) + "99\n";
  EXPECT_THAT(Texts(csv, 10), ElementsAre(Key("1"), Key("2"), Key("3"), Key("99")));
}

TEST(CodingTest, NewNumbersKeepTheRangeAndFormatAndFrequentValuesTheirShare) {
  int zeros = 0;
  int missing = 0;
  std::set<double> seen;
  const std::string csv = RandomCsv("a", 1000, [&](const Below& below) -> std::string {
    const int kind = below(10);
    missing += kind == 0;
    zeros += kind == 1;
    if (kind <= 1) return kind == 0 ? "NA" : "0.00";
    return absl::StrFormat("%.2f", *seen.insert((below(100000) - 20000) / 100.0 + 0.01).first);
  });
  std::map<std::string, int> texts = Texts(csv);
  EXPECT_EQ(texts["0.00"], zeros);
  EXPECT_EQ(texts.extract("NA").mapped(), missing);
  int new_numbers = 0;
  for (const auto& [text, count] : texts) {
    EXPECT_THAT(text, MatchesRegex(R"(-?[0-9]+\.[0-9]{2})"));
    EXPECT_GT(std::stod(text), *seen.begin() - 1e-9);
    EXPECT_LT(std::stod(text), *seen.rbegin() + 1e-9);
    new_numbers += csv.find(absl::StrCat("\n", text, "\n")) == std::string::npos;
  }
  EXPECT_GT(new_numbers, 500);
}

TEST(CodingTest, NewNumbersAreAsRoundAsTheirNeighbours) {
  const std::string csv =
      RandomCsv("a", 500, [](const Below& below) { return absl::StrCat(1 + below(90000), "00"); });
  EXPECT_THAT(Texts(csv, 4), Each(Key(testing::EndsWith("00"))));
}

TEST(CodingTest, NewNumbersStayOnTheColumnsGridAndOutOfItsVoids) {
  const std::string csv = RandomCsv("a", 600, [](const Below& below) {
    return absl::StrFormat("%.2f", 10000 * below(3) + below(2000) / 4.0);
  });
  for (const auto& [text, count] : Texts(csv, 4)) {
    EXPECT_EQ(std::fmod(std::stod(text), 0.25), 0) << text;
    EXPECT_LT(std::fmod(std::stod(text) + 20, 10000), 540) << text;
  }
}

TEST(CodingTest, ARangeHoldsExactlyItsNumbers) {
  const RowCodec codec(CodeTable(RandomCsv("a", 90, [](const Below& below) {
                         return absl::StrFormat("%.1f", (below(400) - 200) / 10.0);
                       })).coding);
  const ColumnCodec& column = codec.columns()[0];
  for (int32_t piece = 0; piece < column.coding().pieces_size(); ++piece) {
    for (int step = 0; step < 40; ++step) {
      const double position =
          column.OfPiece(piece).begin + column.OfPiece(piece).length() * (step + 0.3) / 40;
      const double number = column.At(column.SymbolOf(piece), position).number;
      const Stretch stretch = column.Between(number, number);
      ASSERT_TRUE(stretch.begin <= position && position <= stretch.end) << number;
      ASSERT_EQ(column.Between(number + 0.01, number + 0.09).length(), 0) << number;
    }
  }
}

TEST(CodingTest, ManyValuesMakeFewSymbols) {
  const std::string csv = RandomCsv("number,label", 20000, [](const Below& below) {
    return absl::StrCat(below(1000000), ",x", below(1000000));
  });
  const v1::RowCoding coding = CodeTable(csv).coding;
  for (const v1::ColumnCoding& column : coding.columns()) {
    EXPECT_LT(column.symbol_ends_size(), 400);
  }
}

TEST(CodingTest, ConstantAndDeterminedColumnsAreNotPredicted) {
  const std::string csv = RandomCsv("city,region,constant,free", 400, [](const Below& below) {
    const int city = below(12);
    return absl::StrCat("c", city, ",r", city % 3, ",same,", below(50));
  });
  const v1::RowCoding coding = CodeTable(csv).coding;
  std::vector<bool> predicted;
  for (const v1::ColumnCoding& column : coding.columns()) predicted.push_back(column.predicted());
  EXPECT_THAT(predicted, ElementsAre(true, false, false, true));
}

TEST(AllowedTest, KeepsWhatBothSetsHold) {
  Allowed allowed;
  allowed.Reset({1, 10});
  allowed.Intersect({{{0, 2}, {3, 6}, {8, 12}}});
  allowed.Intersect({{{1.5, 4}, {5, 8}}});
  EXPECT_THAT(allowed.stretches(), ElementsAre(Stretch{1.5, 2}, Stretch{3, 4}, Stretch{5, 6}));
}

}  // namespace
}  // namespace tabgen
