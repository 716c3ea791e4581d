// Conditions, balance and imputation, on a model whose distribution can be worked out exactly.

#include <cmath>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"

#include "tests/status_testing.h"
#include "tests/text_proto.h"
#include "tests/worker/coded_table.h"
#include "tests/worker/sample/ignorant_decoder.h"
#include "worker/sample/imputer.h"

namespace tabgen {
namespace {

using absl::StatusCode;

v1::SampleSpec Spec(const std::string& text) { return FromText<v1::SampleSpec>(text); }

constexpr int kValues = 4;

// In the model, a, b and c tend to repeat the number before them. The last column is 3 with a
// chance that grows steeply with their sum, so 0.1% of the rows have that.
float ChanceOf(int symbol, std::span<const int> before) {
  if (before.empty()) return std::array{0.6F, 0.3F, 0.08F, 0.02F}[symbol];
  if (before.size() < 3) return symbol == before.back() ? 0.7F : 0.1F;
  const float rare =
      0.05F * std::pow(0.3F, static_cast<float>(9 - before[0] - before[1] - before[2]));
  return symbol == 3 ? rare : (1 - rare) / 3;
}

class KnownDecoder final : public Decoder {
 public:
  explicit KnownDecoder(int64_t* positions) : positions_(positions) {}

  std::span<const Prediction> Step(std::span<const Prefix> prefixes) override {
    *positions_ += std::ssize(prefixes);
    chances_.assign(prefixes.size(), {});
    predictions_.clear();
    for (const Prefix& prefix : prefixes) {
      std::vector<int> row;
      if (prefix.parent != Prefix::kNoParent) (row = rows_[prefix.parent]).push_back(prefix.symbol);
      auto& chances = chances_[predictions_.size()];
      for (int symbol = 0; symbol < kValues; ++symbol) chances[symbol] = ChanceOf(symbol, row);
      predictions_.push_back({static_cast<int32_t>(rows_.size()), chances});
      rows_.push_back(row);
    }
    return predictions_;
  }

  void Reset() override { rows_.clear(); }

 private:
  int64_t* positions_;
  std::vector<std::vector<int>> rows_;
  std::vector<std::array<float, kValues>> chances_;
  std::vector<Prediction> predictions_;
};

class KnownModelTest : public testing::Test {
 protected:
  using Row = std::array<int, 4>;

  static v1::RowCoding Coding() {
    v1::TableSpec spec;
    spec.set_order(v1::COLUMN_ORDER_FILE);
    return CodeTable(RandomCsv("a,b,c,d", 2000,
                               [](const Below& below) {
                                 return absl::StrCat(below(4), ",", below(4), ",", below(4), ",",
                                                     below(4));
                               }),
                     spec)
        .coding;
  }

  std::vector<Row> Sample(const std::string& spec, int64_t count) {
    const auto columns =
        SampleCells(codec, std::make_unique<KnownDecoder>(&positions), count, Spec(spec));
    std::vector<Row> rows;
    for (const TextRow& row : ToRows(columns.value())) {
      rows.push_back({std::stoi(row[0]), std::stoi(row[1]), std::stoi(row[2]), std::stoi(row[3])});
    }
    return rows;
  }

  // The model's chance of each row that `meets` accepts.
  static std::map<Row, double> Enumerate(const std::function<bool(Row)>& meets) {
    std::map<Row, double> chances;
    for (int code = 0; code < 256; ++code) {
      const Row row = {code % 4, code / 4 % 4, code / 16 % 4, code / 64};
      if (!meets(row)) continue;
      double& chance = chances[row] = 1;
      for (size_t i = 0; i < row.size(); ++i) chance *= ChanceOf(row[i], std::span(row).first(i));
    }
    return chances;
  }

  static double Total(const std::map<Row, double>& chances) {
    double total = 0;
    for (const auto& [row, chance] : chances) total += chance;
    return total;
  }

  static double TotalVariation(const std::vector<Row>& rows, std::map<Row, double> chances) {
    const double total = Total(chances);
    for (const Row& row : rows) chances[row] -= total / static_cast<double>(rows.size());
    double distance = 0;
    for (const auto& [row, excess] : chances) distance += std::abs(excess) / total / 2;
    return distance;
  }

  const RowCodec codec{Coding()};
  int64_t positions = 0;
};

TEST_F(KnownModelTest, ARareLastValueShapesTheEarlierColumnsAtLittleCost) {
  constexpr int64_t kRows = 8000;
  const auto chances = Enumerate([](Row row) { return row[3] == 3; });
  ASSERT_LT(Total(chances), 0.003);
  EXPECT_LT(TotalVariation(Sample("where {column: 'd' values: '3'}", kRows), chances), 0.03);
  const double by_rejection = 4 * kRows / Total(chances);
  EXPECT_LT(static_cast<double>(positions), by_rejection / 50);
}

TEST_F(KnownModelTest, SetsRangesAndNegationsCombine) {
  const auto rows = Sample(R"(where {column: 'b' low: '1' low_excluded: true}
                              where {column: 'c' values: ['0', '3']}
                              where {column: 'd' values: '1' negated: true})",
                           8000);
  const auto meets = [](Row row) { return row[1] > 1 && row[2] % 3 == 0 && row[3] != 1; };
  EXPECT_TRUE(std::ranges::all_of(rows, meets));
  EXPECT_LT(TotalVariation(rows, Enumerate(meets)), 0.03);
}

TEST_F(KnownModelTest, BalanceGivesTheSharesAndKeepsEachClassAsItIs) {
  std::vector<Row> rows = Sample("balance {column: 'd' shares {value: '3' share: 0.4}}", 10000);
  const auto is_rare = [](Row row) { return row[3] == 3; };
  const auto others = std::ranges::partition(rows, is_rare);
  EXPECT_NEAR(others.size(), 6000, 5);
  EXPECT_LT(TotalVariation({rows.begin(), others.begin()}, Enumerate(is_rare)), 0.04);
  EXPECT_LT(TotalVariation({others.begin(), others.end()}, Enumerate(std::not_fn(is_rare))), 0.05);

  rows = Sample("balance {column: 'a'} where {column: 'a' high: '1'}", 1000);
  EXPECT_EQ(std::ranges::count(rows, 1, [](Row row) { return row[0]; }), 500);
}

TEST_F(KnownModelTest, ImputingUsesTheLaterCells) {
  std::vector<Gap> gaps;
  for (int64_t row = 0; row < 500; ++row) {
    gaps.push_back({row, Evidence(codec), {0}});
    for (const int32_t column : {1, 2, 3})
      gaps.back().evidence.Require(column, {.numbers = {{3, 3}}});
  }
  const auto chances = Enumerate([](Row row) { return row[1] + row[2] + row[3] == 9; });
  const Draws draws(1, codec.field_count());
  RecordSampler sampler(
      std::make_unique<SymbolDrawer>(std::make_unique<KnownDecoder>(&positions), draws), draws);
  const auto fill = [&](bool draw) {
    std::vector<Row> rows;
    rows.reserve(gaps.size());
    for (const std::vector<Record> records = FillGaps(codec, gaps, {64, draw}, sampler).value();
         const Record& record : records) {
      rows.push_back({static_cast<int>(record.cells[0].number), 3, 3, 3});
    }
    return rows;
  };
  EXPECT_LT(TotalVariation(fill(/*draw=*/true), chances), 0.05);
  // The mean is 2.4 given the other cells, and 0.5 without them.
  EXPECT_THAT(fill(/*draw=*/false), testing::Each(testing::Ge(Row{2, 3, 3, 3})));
}

v1::RowCoding OrdersCoding() {
  int row = 0;
  return CodeTable(RandomCsv("city,region,units,price,total", 4000,
                             [&](const Below& below) {
                               const int city = ++row % 400 == 0 ? 30 : below(30);
                               const int units = 1 + below(9);
                               const int price = 10 + below(500);
                               return absl::StrCat(
                                   row == 7 ? "Canary"
                                            : absl::StrCat("Town ", std::string(1, 'a' + city % 26),
                                                           city > 25 ? "x" : ""),
                                   ",", row == 7 ? 0 : city / 10 * 10, ",", units, ",", price, ",",
                                   units * price);
                             }))
      .coding;
}

TEST(ConditionsTest, ReachesDeterminedAndComputedColumns) {
  ASSERT_OK_AND_ASSIGN(const auto rows, SampleIgnorantly(OrdersCoding(), 300, Spec(R"(
      where {column: 'region' values: '30'} where {column: 'total' low: '3000' high: '3100'})")));
  std::set<TextRow> different;
  for (const TextRow& row : rows) {
    ASSERT_EQ(row[0], "Town ex");
    ASSERT_EQ(std::stoi(row[2]) * std::stoi(row[3]), std::stoi(row[4]));
    ASSERT_THAT(std::stoi(row[4]), testing::AllOf(testing::Ge(3000), testing::Le(3100)));
    different.insert(row);
  }
  EXPECT_GT(different.size(), 30);
}

TEST(ConditionsTest, BalancesOnlyTheValuesThatTheConditionsLeave) {
  ASSERT_OK_AND_ASSIGN(const auto rows, SampleIgnorantly(OrdersCoding(), 300, Spec(R"(
      where {column: 'region' values: '10'} balance {column: 'city'})")));
  std::map<std::string, int> cities;
  for (const TextRow& row : rows) ++cities[row[0]];
  EXPECT_EQ(cities.size(), 10);
  EXPECT_THAT(cities, testing::Each(testing::Pair(
                          testing::_, testing::AllOf(testing::Ge(27), testing::Le(33)))));
}

TEST(ConditionsTest, RefusesWithTheReason) {
  const v1::RowCoding coding = OrdersCoding();
  for (const auto& [spec, reason] : std::initializer_list<std::pair<const char*, const char*>>{
           {"where {column: 'town' values: 'x'}", "no column \"town\""},
           {"where {column: 'city' values: 'Canary'}", "protected"},
           {"where {column: 'city' values: 'Nowhere'}", "protected"},
           {"where {column: 'city' values: ''}", "never missing"},
           {"where {column: 'city' low: 'a'}", "no ranges"},
           {"where {column: 'city'}", "neither values nor bounds"},
           {"where {column: 'units' low: 'many'}", "cannot be compared"},
           {"where {column: 'units' low: '10'}", "no value for \"units\""},
           {"where {column: 'city' values: 'Town a'} where {column: 'region' values: '10'}",
            "no value for"},
           {"where {column: 'units' values: '1'} where {column: 'total' low: '600'}",
            "next to no row"},
           {"balance {column: 'total'}", "too many values"},
           {"balance {column: 'units' shares {value: '1' share: 0.7} shares {value: '2' share: "
            "0.7}}",
            "more than 1"},
       }) {
    EXPECT_THAT(SampleIgnorantly(coding, 10, Spec(spec)),
                FailsWith(StatusCode::kInvalidArgument, reason))
        << spec;
  }
}

}  // namespace
}  // namespace tabgen
