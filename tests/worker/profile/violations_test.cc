#include "worker/profile/violations.h"

#include <algorithm>
#include <map>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

#include "tests/status_testing.h"
#include "tests/text_proto.h"
#include "tests/worker/generated_table.h"
#include "worker/profile/nested_layout.h"

namespace tabgen {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Pair;

Table Read(const std::string& csv) { return ReadTable(csv, "table.csv", {}).value(); }

class ViolationsTest : public testing::Test {
 protected:
  void Learn(const std::string& columns, int rows, const std::function<std::string()>& line,
             const std::string& spec = "") {
    header = columns + "\n";
    std::string csv = header;
    for (int row = 0; row < rows; ++row) absl::StrAppend(&csv, line(), "\n");
    real = Read(csv);
    profile =
        ProfileAsItIs(real, FromText<v1::TableSpec>(spec), ProfileEffort::kQuick, absl::OkStatus)
            .value();
  }

  // For each rule, a character for each line: `x` if it is broken, `.` if kept, and else `-`.
  std::map<std::string, std::string> Check(const std::string& lines) const {
    std::map<std::string, std::string> marks;
    for (const auto checks = CheckRows(profile, real, Read(header + lines)).value();
         const RuleCheck& check : checks) {
      for (size_t row = 0; row < check.applies.size(); ++row) {
        const char unbroken = check.applies[row] ? '.' : '-';
        marks[check.name] += check.broken[row] ? 'x' : unbroken;
      }
    }
    return marks;
  }

  Dice dice{1};
  std::string header;
  Table real;
  v1::Profile profile;
};

TEST_F(ViolationsTest, ADependencyIsJudgedByTheRealRowsOrElseByItsOwn) {
  for (const char* spec : {"", "disable_learned_facts: true"}) {
    Learn(
        "city,zone,size", 400,
        [&] {
          const int city = dice(8);
          return absl::StrCat("c", city, ",", city / 4, ",", dice(50));
        },
        spec);
    EXPECT_THAT(Check("c1,0,1\nc5,1.0,1\nc5,0,1\nnew,0,1\nnew,0,1\nnew,1,1\nlone,1,1\n"),
                ElementsAre(Pair("city -> zone", "..x..x-")));
  }
  EXPECT_THAT(CheckRows(profile, real, Read("city\nc1\n")),
              FailsWith(absl::StatusCode::kInvalidArgument, "\"zone\""));
}

TEST_F(ViolationsTest, LearnedFactsAreJudgedWhereTheySaySomething) {
  Learn("low,high,a,b,sum,score,grade,car,miles", 1500, [&] {
    const int low = dice(1000);
    const int a = dice(1000);
    const int b = dice(1000);
    const int score = dice(10000);
    const int car = dice(3);
    return absl::StrCat(low, ",", low + dice(300), ",", a, ",", b, ",", a + b, ",", score,
                        score < 5000 ? ",fail,car" : ",pass,car", car, ",",
                        car == 0 ? 0 : 1 + dice(9000));
  });
  const auto marks = Check(
      "1,2,1,2,3,10,fail,car0,0\n"
      "2,1,1,2,4,10,pass,car0,5\n"
      ",1,1,,4,,pass,car1,5\n");
  for (const char* name :
       {"low <= high", "sum = a + b", "range of score -> grade", "car => miles"}) {
    EXPECT_THAT(marks, Contains(Pair(name, ".x-")));
  }
}

TEST_F(ViolationsTest, ACalendarIsBrokenAtClosedTimes) {
  Learn("at", 600, [&] {
    return absl::StrFormat("2024-01-%02d %02d:%02d", 1 + 7 * dice(4) + dice(5), 9 + dice(8),
                           dice(60));
  });
  EXPECT_THAT(Check("2024-06-03 09:00\n2024-06-02 12:00\n2024-06-03 17:00\nNA\n"),
              ElementsAre(Pair("calendar of at", ".xx-")));
}

TEST_F(ViolationsTest, ARegionIsThatOfTheRealPoints) {
  Learn("square,x,y", 2000, [&] {
    const int square = dice(4);
    return absl::StrCat("s", square, ",", square % 2 * 1000 + dice(900), ",",
                        square / 2 * 1000 + dice(900));
  });
  EXPECT_THAT(Check("s0,450,450\ns3,450,450\ns0,950,450\nother,450,450\n"),
              Contains(Pair("region of x, y by square", ".xx-")));
}

TEST_F(ViolationsTest, DeclaredRulesAreListedAndJudged) {
  Learn("kind,size,day,at,x,y", 1, [] { return "a,$5.00,2024-03-07,2024-03-07 15:00,1,1"; }, R"(
    disable_learned_facts: true
    dependencies {lhs: 'kind' rhs: 'x'}
    constraints {range {column: 'size' low: '1' high: '$5.00' high_excluded: true}}
    constraints {name: 'known kind' allowed {column: 'kind' values: ['a', 'b']}}
    constraints {order {lesser: 'at' greater: 'day'}}
    constraints {polygon {longitude: 'x' latitude: 'y' category: 'kind' geojson:
      '{"type": "Feature", "properties": {"n": 1, "k": "a"}, "geometry":'
      '{"type": "Polygon", "coordinates": [[[0, 0], [2, 0], [2, 2], [0, 2]]]}}'}})");
  EXPECT_EQ(profile.facts(0).exceptions(), 1);
  EXPECT_EQ(profile.facts(3).polygon().property(), "k");
  EXPECT_THAT(Check("a,$1.00,2024-03-07,2024-03-07 23:59,1,2\n"
                    "a,$5.00,2024-03-07,2024-03-08 00:00,3,1\n"
                    "c,,,2024-03-07 15:00,9,9\n"),
              ElementsAre(Pair("1 <= size < $5.00", ".x-"), Pair("at <= day", ".x-"),
                          Pair("kind -> x", ".x-"), Pair("known kind", "..x"),
                          Pair("x, y in polygon of kind", ".x-")));
}

}  // namespace
}  // namespace tabgen
