// What a spec declares and overrides, from the spec to rows that keep it without the model's help.

#include <algorithm>
#include <cmath>
#include <format>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"

#include "tests/status_testing.h"
#include "tests/text_proto.h"
#include "tests/worker/coded_table.h"
#include "tests/worker/sample/ignorant_decoder.h"

namespace tabgen {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Not;

std::set<std::string> ValuesOf(const std::vector<TextRow>& rows, int column) {
  std::set<std::string> values;
  for (const TextRow& row : rows) values.insert(row[column]);
  return values;
}

// The parameter is the column order.
class DeclaredTest : public testing::TestWithParam<v1::ColumnOrder> {
 protected:
  static std::vector<TextRow> Sample(const std::string& csv, const std::string& spec_text) {
    auto spec = FromText<v1::TableSpec>(spec_text);
    spec.set_order(GetParam());
    return SampleIgnorantly(CodeTable(csv, spec).coding, 2000).value();
  }
};

INSTANTIATE_TEST_SUITE_P(Orders, DeclaredTest,
                         testing::Values(v1::COLUMN_ORDER_FD, v1::COLUMN_ORDER_FILE,
                                         v1::COLUMN_ORDER_PAFT));

std::string SalesCsv() {
  return RandomCsv("city,region,count,price,total,rating,id", 2000, [](const Below& below) {
    const int city = below(40);
    const int count = 1 + below(9);
    const int price = 100 + below(9000);
    return std::format("town {},r{},{},{:.2f},{:.2f},{},K{:05}x{:05}", city, city / 2, count,
                       price / 100.0, count * price / 100.0,
                       below(4) == 0 ? "NA" : absl::StrCat(1 + below(5)), below(99999),
                       below(99999));
  });
}

TEST_P(DeclaredTest, RangesAndSetsHoldAlsoInDeterminedAndComputedColumns) {
  const std::vector<TextRow> rows = Sample(SalesCsv(), R"(
      constraints {allowed {column: 'region' values: ['r3', 'elsewhere']}}
      constraints {range {column: 'total' low: '20' high: '400.5'}}
      constraints {range {column: 'count' low: '2' low_excluded: true}}
      constraints {allowed {column: 'rating' values: ['1.0', '5']}})");
  EXPECT_THAT(ValuesOf(rows, 0), ElementsAre("town 6", "town 7"));
  EXPECT_THAT(ValuesOf(rows, 1), ElementsAre("r3"));
  EXPECT_EQ(*ValuesOf(rows, 2).begin(), "3");
  EXPECT_THAT(ValuesOf(rows, 5), ElementsAre("1", "5", "NA"));
  for (const TextRow& row : rows) {
    ASSERT_NEAR(std::stod(row[4]), std::stod(row[2]) * std::stod(row[3]), 0.006);
    ASSERT_THAT(std::stod(row[4]), testing::AllOf(testing::Ge(20), testing::Le(400.5)));
  }
}

TEST_P(DeclaredTest, ADependencyKeepsTheCommonestRightSide) {
  const std::string csv = RandomCsv("team,floor", 1000, [](const Below& below) {
    const int team = below(10);
    return absl::StrCat("t", team, ",f", below(5) == 0 ? below(3) : team % 3);
  });
  const auto count_strays = [&](const std::string& spec) {
    return std::ranges::count_if(Sample(csv, spec), [](const TextRow& row) {
      return row[1][1] - '0' != (row[0][1] - '0') % 3;
    });
  };
  EXPECT_GT(count_strays(""), 500);
  EXPECT_EQ(count_strays("dependencies {lhs: 'team' rhs: 'floor'} disable_learned_facts: true"), 0);
}

TEST_P(DeclaredTest, AnOrderHoldsBetweenADateAndATime) {
  const std::string csv = RandomCsv("due,paid", 1000, [](const Below& below) {
    return std::format("2024-03-{:02},2024-03-{:02}T{:02}:{:02}-05:00", 1 + below(28),
                       1 + below(28), below(24), below(60));
  });
  const auto count_where = [&](const char* strict, auto compare) {
    const auto rows = Sample(
        csv, absl::StrCat("constraints {order {lesser: 'paid' greater: 'due' ", strict, "}}"));
    return std::ranges::count_if(
        rows, [&](const TextRow& row) { return compare(row[1].substr(0, 10), row[0]); });
  };
  EXPECT_EQ(count_where("", std::greater()), 0);
  EXPECT_GT(count_where("", std::equal_to()), 50);
  EXPECT_EQ(count_where("strict: true", std::greater_equal()), 0);
}

// West is a square with a hole, east is a triangle, and nowhere has no feature.
TEST_P(DeclaredTest, APointLiesInItsCategorysPolygonWhereverTheColumnsStand) {
  const std::string spec = R"(constraints {polygon {longitude: 'x' latitude: 'y' category: 'side'
    geojson: '{"type": "FeatureCollection", "features": ['
      '{"type": "Feature", "id": "west", "geometry": {"type": "Polygon", "coordinates":'
      '  [[[0, 0], [4, 0], [4, 4], [0, 4]], [[1, 1], [3, 1], [3, 3], [1, 3]]]}},'
      '{"type": "Feature", "id": "east", "geometry": {"type": "Polygon", "coordinates":'
      '  [[[4, 0], [8, 0], [8, 4]]]}}]}'}})";
  for (std::array<std::string, 3> names :
       {std::array<std::string, 3>{"side", "x", "y"}, {"y", "x", "side"}, {"y", "side", "x"}}) {
    const std::string csv = RandomCsv(
        absl::StrCat(names[0], ",", names[1], ",", names[2]), 900, [&](const Below& below) {
          std::map<std::string, std::string> cells = {
              {"side", std::array{"west", "east", "nowhere"}[below(3)]},
              {"x", std::format("{:.3f}", below(8000) / 1000.0)},
              {"y", std::format("{:.3f}", below(4000) / 1000.0)}};
          return absl::StrCat(cells[names[0]], ",", cells[names[1]], ",", cells[names[2]]);
        });
    std::map<std::string, int> counts;
    for (const TextRow& row : Sample(csv, spec)) {
      const auto cell = [&](const char* name) {
        return row[std::ranges::find(names, name) - names.begin()];
      };
      const double x = std::stod(cell("x"));
      const double y = std::stod(cell("y"));
      const bool is_west = x <= 4 && std::max(std::abs(x - 2), std::abs(y - 2)) >= 1;
      const bool is_east = y <= x - 4 + 1e-9;
      ASSERT_TRUE(cell("side") != "west" || is_west) << x << " " << y;
      ASSERT_TRUE(cell("side") != "east" || is_east) << x << " " << y;
      ++counts[is_west || is_east ? cell("side") : "outside"];
    }
    EXPECT_THAT(counts, testing::AllOf(testing::SizeIs(4),
                                       testing::Each(testing::Pair(testing::_, testing::Gt(100)))));
  }
}

TEST_P(DeclaredTest, WithoutLearnedFactsTheModelIsOnItsOwn) {
  const std::vector<TextRow> rows = Sample(SalesCsv(), "disable_learned_facts: true");
  std::set<std::string> places;
  int wrong_totals = 0;
  for (const TextRow& row : rows) {
    places.insert(row[0] + row[1]);
    wrong_totals += std::abs(std::stod(row[2]) * std::stod(row[3]) - std::stod(row[4])) > 0.1;
  }
  EXPECT_GT(places.size(), 400);
  EXPECT_GT(wrong_totals, 1900);
}

TEST_P(DeclaredTest, AKeyDeterminesAnyColumnUnaided) {
  EXPECT_EQ(ValuesOf(Sample(SalesCsv(), "dependencies {lhs: 'id' rhs: 'price'}"), 6).size(), 2000);
}

TEST_P(DeclaredTest, EachOverrideOfAColumnTakesEffect) {
  int row = 0;
  const std::string csv = RandomCsv("colour,code,secret", 600, [&](const Below& below) {
    const char* common = below(2) == 0 ? "red" : "blue";
    const char* usual = row % 100 == 1 ? "teal" : common;
    return absl::StrCat(row++ % 300 == 0 ? "mauve" : usual, ",", 100 + 10 * below(90), ",",
                        below(9));
  });
  EXPECT_THAT(ValuesOf(Sample(csv, ""), 0), ElementsAre("blue", "red", "teal"));
  EXPECT_THAT(ValuesOf(Sample(csv, "privacy_threshold: 7"), 0), ElementsAre("blue", "red"));
  EXPECT_THAT(ValuesOf(Sample(csv, "privacy_threshold: 2"), 0), Contains("mauve"));
  EXPECT_THAT(ValuesOf(Sample(csv, "columns {name: 'colour' is_public: true}"), 0),
              Contains("mauve"));
  EXPECT_EQ(Sample(csv, "columns {name: 'secret' drop: true}")[0].size(), 2);
  EXPECT_THAT(ValuesOf(Sample(csv, ""), 1), Contains("500"));
  EXPECT_THAT(ValuesOf(Sample(csv, "columns {name: 'code' type: COLUMN_TYPE_IDENTIFIER}"), 1),
              Not(Contains("500")));
}

TEST(DeclaredRulesTest, AreRefusedWithTheReason) {
  const Table table = ReadTable(SalesCsv(), "sales.csv", {}).value();
  const auto polygon = [](const char* rest) {
    return absl::StrCat("constraints {polygon {longitude: 'count' latitude: 'price' ", rest, "}}");
  };
  const std::string triangle =
      R"(geojson: '{"type": "Polygon", "coordinates": [[[0, 0], [-1, 0], [0, -1]]]}' )";
  for (const auto& [spec, reason] : std::vector<std::pair<std::string, const char*>>{
           {"dependencies {rhs: 'city'}", "dependency 1 of the spec: it has no `lhs`"},
           {"dependencies {lhs: 'town' rhs: 'city'}", "no column \"town\""},
           {"dependencies {lhs: 'city' rhs: 'city'}", "names \"city\" twice"},
           {"dependencies {lhs: 'city' rhs: 'id'}", "\"id\" are made anew"},
           {"constraints {range {column: 'count' low: '1'}} constraints {}",
            "constraint 2 of the spec: it has no rule"},
           {"columns {name: 'count' drop: true} constraints {range {column: 'count' low: '1'}}",
            "no column \"count\" that is kept"},
           {"constraints {range {column: 'city' low: 'a'}}", "holds no numbers"},
           {"constraints {range {column: 'count'}}", "neither"},
           {"constraints {range {column: 'count' low: 'few'}}", "compared with \"few\""},
           {"constraints {range {column: 'count' low: '5' high: '4'}}", "nothing lies between"},
           {"constraints {range {column: 'rating' low: '6'}}", "keeps the rule \"6 <= rating\""},
           {"constraints {range {column: 'count' low: '5'}} "
            "constraints {allowed {column: 'count' values: '4'}}",
            "\"count in (4)\" and those before it"},
           {"constraints {allowed {column: 'city'}}", "no `values`"},
           {"constraints {order {lesser: 'count' greater: 'count'}}", "twice"},
           {polygon("geojson_file: 'a.json'"), "only tabgen-client reads"},
           {polygon("geojson: '[1'"), "not valid JSON"},
           {polygon((triangle + "category: 'city'").c_str()), "no feature has a value"},
           {polygon((triangle + "property: 'name'").c_str()), "no `category`"},
           {polygon(triangle.c_str()), "no row of the table keeps"}}) {
    EXPECT_THAT(
        PrepareTable(table, FromText<v1::TableSpec>(spec), ProfileEffort::kQuick, absl::OkStatus),
        FailsWith(absl::StatusCode::kInvalidArgument, reason))
        << spec;
  }
}

}  // namespace
}  // namespace tabgen
