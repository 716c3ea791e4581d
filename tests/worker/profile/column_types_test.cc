#include "worker/profile/column_types.h"

#include <random>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/time/time.h"

#include "core/cell_format.h"
#include "core/table_reader.h"
#include "tests/status_testing.h"
#include "tests/worker/generated_table.h"

namespace tabgen {
namespace {

using testing::ElementsAre;

absl::StatusOr<v1::TableLayout> Infer(const std::string& text, const v1::TableSpec& spec = {},
                                      const v1::ReadOptions& options = {}) {
  ASSIGN_OR_RETURN(const Table table, ReadTable(text, "", options));
  WorkMeter meter(absl::OkStatus);
  return InferLayout(table, spec, meter);
}

// Infers a column named `a`, whose cells are given with `|` between them.
absl::StatusOr<v1::Column> InferColumn(std::string_view cells,
                                       v1::ColumnType type = v1::COLUMN_TYPE_UNSPECIFIED) {
  v1::TableSpec spec;
  spec.add_columns()->set_name("a");
  spec.mutable_columns(0)->set_type(type);
  ASSIGN_OR_RETURN(
      const v1::TableLayout layout,
      Infer(absl::StrCat("a\n\"", absl::StrReplaceAll(cells, {{"|", "\"\n\""}}), "\"\n"), spec));
  return layout.columns(0);
}

auto Refused(std::string_view text) { return FailsWith(absl::StatusCode::kInvalidArgument, text); }

std::string WrittenBack(std::string_view cell, const v1::Column& column) {
  std::string written;
  if (const auto number = ParseNumber(cell, column)) AppendNumber(*number, column, written);
  return written;
}

// The cells `make_cell(0)`, `make_cell(1)` and so on, with `|` between them.
template <typename MakeCell>
std::string Cells(int count, MakeCell make_cell) {
  std::vector<std::string> cells(count);
  for (int i = 0; i < count; ++i) cells[i] = make_cell(i);
  return absl::StrJoin(cells, "|");
}

void ExpectWrittenBack(std::string_view cells, v1::ColumnType type) {
  ASSERT_OK_AND_ASSIGN(const v1::Column column, InferColumn(cells));
  ASSERT_EQ(column.type(), type) << cells.substr(0, 100);
  for (const std::string_view cell : absl::StrSplit(cells, '|')) {
    ASSERT_EQ(WrittenBack(cell, column), cell) << column.DebugString();
  }
}

TEST(InferLayout, InfersEachType) {
  const std::vector<std::pair<v1::ColumnType, std::vector<std::string_view>>> cases = {
      {v1::COLUMN_TYPE_INTEGER,
       {"0|1", "1||NA|-3", "9007199254740993", "1e3|20", "1,234|5", "1|2|3|4|5|6|7|8|9|#DIV/0!"}},
      {v1::COLUMN_TYPE_DECIMAL, {"22.0|7.0", "1|2.5", "1e-3|2", "1e30", "0,5|12,25"}},
      {v1::COLUMN_TYPE_BOOLEAN, {"true|FALSE", "Yes||No|NA", "T|F", "No"}},
      {v1::COLUMN_TYPE_DATETIME,
       {"2024-01-31", "||||||2024-01-31|NA", "0000-00-00|0000-00-00|2024-01-31", "9:30|17:05",
        "2024-01-31|2024-02-01 09:30|5 March 2024"}},
      {v1::COLUMN_TYPE_EMAIL, {"ann@example.com|bo@example.org|"}},
      {v1::COLUMN_TYPE_TAGS,
       {"red, blue|blue|green, red|blue, green|red, green, blue", "['a', 'b']|[]|['c']",
        ",x1,|,x2,x3,"}},
      {v1::COLUMN_TYPE_TEXT,
       {"It came a day late.|Works well, and looks good.|Not what the picture shows|"
        "I would buy it again|The lid does not close"}},
      {v1::COLUMN_TYPE_CATEGORY,
       {"02116|94110|02116", "1|2|x", "F", "T|N", "yes|no|maybe", "|NA", "1.2.3", "A4|A5|A4",
        "Room 12|Room 14", "18-24|25-34|18-24", "10:00-12:00|12:00-14:00|10:00-12:00", "May|June",
        "1/2|3/4|1/2", "90 min|2 Seasons|95 min|3 Seasons", "123456789012345678901234567890",
        "Paris, France|Lyon, France|Rome, Italy|Milan, Italy|Paris, Texas|Rome, Georgia"}},
  };
  for (const auto& [type, columns] : cases) {
    for (const std::string_view cells : columns) {
      ASSERT_OK_AND_ASSIGN(const v1::Column column, InferColumn(cells));
      EXPECT_EQ(column.type(), type) << cells;
    }
  }
}

TEST(InferLayout, TellsTimesThatAreWrittenAsNumbersFromOtherNumbers) {
  const auto clock = [](int i) { return i * 9 / 60 * 100 + i * 9 % 60; };
  ExpectWrittenBack(Cells(161, [&](int i) { return absl::StrCat(clock(i)); }),
                    v1::COLUMN_TYPE_DATETIME);
  ExpectWrittenBack(
      Cells(161, [&](int i) { return absl::StrCat(absl::Dec(clock(i), absl::kZeroPad4)); }),
      v1::COLUMN_TYPE_DATETIME);
  ExpectWrittenBack(Cells(161, [&](int i) { return absl::StrCat(clock(i), ".0"); }),
                    v1::COLUMN_TYPE_DATETIME);
  for (const int step : {9, 50}) {
    ExpectWrittenBack(Cells(96, [&](int i) { return absl::StrCat(i / 2 * step); }),
                      v1::COLUMN_TYPE_INTEGER);
  }
}

TEST(InferLayout, ARankIsANumberAndNoKey) {
  WorkMeter meter(absl::OkStatus);
  const Table table =
      GenerateTable("world_rank,row", 50, [](int i) { return std::vector{i + 1, i + 1}; });
  ASSERT_OK_AND_ASSIGN(const v1::TableLayout layout, InferLayout(table, {}, meter));
  EXPECT_EQ(layout.columns(0).type(), v1::COLUMN_TYPE_INTEGER);
  EXPECT_EQ(layout.columns(1).type(), v1::COLUMN_TYPE_IDENTIFIER);
}

TEST(InferLayout, LearnsAFormatThatWritesEachCellBack) {
  for (const auto& [first, second] :
       std::vector<std::pair<std::string, std::string>>{{"22.0", "7.0"},
                                                        {"0.430", "1.148"},
                                                        {"3.9", "4.7069"},
                                                        {"4.192200557103064", "0.1"},
                                                        {"1,234,567.50", "-12.25"},
                                                        {"1.234,5", "0,25"},
                                                        {"12 345,5", "7"},
                                                        {"1'000", "20"}}) {
    ASSERT_OK_AND_ASSIGN(const v1::Column column, InferColumn(absl::StrCat(first, "|", second)));
    for (const std::string& cell : {first, second}) EXPECT_EQ(WrittenBack(cell, column), cell);
  }
}

TEST(InferLayout, WritesDatesAndTimesBack) {
  for (const std::string_view cells :
       {"2024-03|2023-12",
        "03/2024|12/2023",
        "Mar-24|Dec-99",
        "March 2024|May 2023",
        "20240309|19991231",
        "20240309T143005Z|19991231T000000Z",
        "31.01.24|01.02.68",
        "5th of MAY 2024|22nd of JUNE 2024",
        "2024年3月9日|2024年12月31日",
        "3 pm|11 am",
        "Mar  5 09:01:02|Dec 25 23:59:59",
        "45:10|3:07|112:00",
        "12:00 AM|1:05 PM|12:30 PM",
        "09/Mar/2024:13:55:36 -0700|10/Oct/2000:03:05:06 -0700",
        "0001-01-01|9999-12-31",
        "Sat Mar  9 14:30:05 CET 2024|Sun Mar 10 04:30:05 CET 2024",
        "2024-03-09 14:30:05,120|2024-03-09 14:30:06,003",
        "2024-03-09T14:30:05.120000|2024-03-09T14:30:06|2024-03-09T14:30:06.000001",
        "2024-03-09T14:30:05.1Z|2024-03-09T14:30:06Z|2024-03-09T14:30:06.125Z",
        "2024-03-09 00:00:00.000+05:30|2024-03-10 00:00:00.000+05:30"}) {
    ExpectWrittenBack(cells, v1::COLUMN_TYPE_DATETIME);
  }
}

// Abseil writes the cells, and says what instant each is.
TEST(InferLayout, ReadsAndWritesRandomTimesAsAbseilDoes) {
  std::seed_seq seed = {1};
  std::mt19937_64 random(seed);
  for (const auto& [pattern, step] : std::vector<std::pair<std::string, absl::Duration>>{
           {"%Y-%m-%d", absl::Hours(24)},
           {"%-m/%-d/%Y", absl::Hours(24)},
           {"%d-%b-%y", absl::Hours(24)},
           {"%A, %B %-d, %Y", absl::Hours(24)},
           {"%d.%m.%Y %H:%M", absl::Minutes(1)},
           {"%m/%d/%y %-I:%M:%S %p", absl::Seconds(1)},
           {"%Y%m%d%H%M%S", absl::Seconds(1)},
           {"%a, %d %b %Y %H:%M:%S %z", absl::Seconds(1)},
           {"%Y-%m-%dT%H:%M:%E3S%Ez", absl::Milliseconds(1)},
           {"%Y/%m/%d %H:%M:%E*S", absl::Microseconds(1)}}) {
    const absl::TimeZone zone = absl::FixedTimeZone(pattern.ends_with('z') ? -12'600 : 0);
    std::vector<absl::Time> times(300);
    for (absl::Time& time : times) {
      const auto micros = static_cast<int64_t>(random() % 2'000'000'000'000'000);
      time = absl::FromUnixSeconds(-400'032'000) + absl::Floor(absl::Microseconds(micros), step);
    }
    const auto cell = [&, &pattern = pattern](int i) {
      return absl::FormatTime(pattern, times[i], zone);
    };
    ExpectWrittenBack(Cells(300, cell), v1::COLUMN_TYPE_DATETIME);
    ASSERT_OK_AND_ASSIGN(const v1::Column column, InferColumn(Cells(300, cell)));
    for (int i = 0; i < 300; ++i) {
      ASSERT_EQ(ParseMicroseconds(cell(i), column), absl::ToUnixMicros(times[i])) << cell(i);
    }
  }
}

TEST(InferLayout, CountsTimesInTheirOwnUnit) {
  for (const auto& [cells, number] : {std::pair{"1970-03-01|1971-01-01", 2},
                                      {"1969-12-31 00:00:00|1970-01-05 00:00:00", -1},
                                      {"1970-01-01T02:00+01:00|1970-01-01T02:01+01:00", 60},
                                      {"00:01:05|12:00:00", 65}}) {
    ASSERT_OK_AND_ASSIGN(const v1::Column column, InferColumn(cells));
    EXPECT_EQ(ParseNumber(*absl::StrSplit(cells, '|').begin(), column), number) << cells;
  }
}

TEST(InferLayout, TakesAnIsoDateForAnyColumnOfDates) {
  ASSERT_OK_AND_ASSIGN(const v1::Column column, InferColumn("31.01.2024|05.02.2024"));
  EXPECT_EQ(WrittenBack("2024-03-09", column), "09.03.2024");
  EXPECT_EQ(ParseNumber("30.02.2024", column), std::nullopt);
}

TEST(InferLayout, FollowsSummerTime) {
  const auto berlin = [](absl::Time time) {
    const bool is_summer =
        time >= absl::FromUnixSeconds(1'711'846'800) && time < absl::FromUnixSeconds(1'729'990'800);
    return absl::FormatTime(time, absl::FixedTimeZone(is_summer ? 7200 : 3600));
  };
  const absl::Time new_year = absl::FromUnixSeconds(1'704'067'200);
  ASSERT_OK_AND_ASSIGN(
      const v1::Column column,
      InferColumn(Cells(120, [&](int i) { return berlin(new_year + i * absl::Minutes(4321)); })));
  for (int hour = 0; hour < 365 * 24; ++hour) {
    const std::string cell = berlin(new_year + absl::Hours(hour));
    ASSERT_EQ(WrittenBack(cell, column), cell);
  }
}

TEST(InferLayout, KeepsTheSharesOfMixedOffsets) {
  const auto cell = [](int i) {
    return absl::FormatTime(absl::FromUnixSeconds(1'704'067'200 + 977 * i),
                            absl::FixedTimeZone(i % 4 == 0 ? -18'000 : 3600));
  };
  ASSERT_OK_AND_ASSIGN(const v1::Column column, InferColumn(Cells(1000, cell)));
  int western = 0;
  for (int i = 0; i < 1000; ++i) {
    const std::string written = WrittenBack(cell(i), column);
    ASSERT_EQ(ParseMicroseconds(written, column), ParseMicroseconds(cell(i), column));
    western += written.ends_with("-05:00");
  }
  EXPECT_NEAR(western, 250, 50);
}

TEST(InferLayout, TakesIntegersForTimesOnlyWhereTheHeaderAgrees) {
  ASSERT_OK_AND_ASSIGN(const v1::TableLayout layout,
                       Infer("created_at,bytes\n1517966773840,1517966773840\n"
                             "1517000000001,1517000000001\n"));
  EXPECT_EQ(ParseMicroseconds("1517966773840", layout.columns(0)), 1517966773840000);
  EXPECT_EQ(WrittenBack("1517966773840", layout.columns(0)), "1517966773840");
  EXPECT_EQ(layout.columns(1).type(), v1::COLUMN_TYPE_INTEGER);
}

TEST(InferLayout, SettlesTheOrderOfADateByTheCellsTheOthersOrTheCaller) {
  const auto day = [](const absl::StatusOr<v1::TableLayout>& layout) {
    return ParseNumber("02/01/1970", layout.value().columns(0));
  };
  EXPECT_EQ(day(Infer("a\n02/01/1970\n13/01/1970\n")), 1);
  EXPECT_EQ(day(Infer("a,b\n02/01/1970,01/13/1970\n03/02/1970,01/14/1970\n")), 31);
  const std::string ambiguous = "a\n02/01/1970\n03/02/1970\n";
  EXPECT_THAT(Infer(ambiguous), Refused(R"(column "a" has dates like "02/01/1970")"));
  EXPECT_THAT(Infer(ambiguous), Refused("--date-order"));
  v1::ReadOptions options;
  options.set_date_order("mdy");
  EXPECT_EQ(day(Infer(ambiguous, {}, options)), 31);
}

TEST(InferLayout, WritesUnitsSignsAndExponentsBack) {
  for (const std::string_view cells :
       {"90 min|105 min", "12%|-3%", "-$5|$1,200", "$-5|$7", "(12)|1,300", "12-|5", "+3|-4|0",
        "1 day|2 days|30 days", "USD 5|USD 12", "12kg|7kg", "55 m2|120 m2"}) {
    ExpectWrittenBack(cells, v1::COLUMN_TYPE_INTEGER);
  }
  for (const std::string_view cells :
       {"$1,200.50|($0.99)", "1,50 €|1.200,00 €|-3,25 €", "£3.5|£12.25", ".5|-.25|1.5",
        "1.50E+03|2.25E-07|0.00E+00", "1e-05|0.001|2.5e-07|12.5", "6.02e23|1.6e-19", "3.5 km/h"}) {
    ExpectWrittenBack(cells, v1::COLUMN_TYPE_DECIMAL);
  }
}

TEST(InferLayout, WritesRandomAmountsBack) {
  Dice dice(1);
  for (const auto& [before, after] : {std::pair{"", ""}, {"$", ""}, {"", " kg"}, {"", "%"}}) {
    for (int decimals = 1; decimals < 7; ++decimals) {
      ExpectWrittenBack(Cells(200,
                              [&, before = before, after = after](int i) {
                                return absl::StrFormat("%s%s%.*f%s", i % 3 == 0 ? "-" : "", before,
                                                       decimals, (1 + dice(1 << 24)) / 7.0, after);
                              }),
                        v1::COLUMN_TYPE_DECIMAL);
    }
  }
}

TEST(InferLayout, KeepsLongIntegersExactOrInPattern) {
  ExpectWrittenBack("9007199254740993|9007199254740995|9007199254740993", v1::COLUMN_TYPE_INTEGER);
  ExpectWrittenBack("9223372036854775807|9223372036854775801", v1::COLUMN_TYPE_INTEGER);
  ExpectWrittenBack("-9223372036854775808|-9223372036854775801", v1::COLUMN_TYPE_INTEGER);
  ExpectWrittenBack("1700000000123000000|-5000000|9100000000001000000", v1::COLUMN_TYPE_INTEGER);
  // Over so wide a range a double is a multiple of 256.
  ASSERT_OK_AND_ASSIGN(const v1::Column wide, InferColumn("1700000000123456789|5"));
  int odd = 0;
  for (int64_t i = 0; i < 200; ++i) {
    const int64_t integer = 1'700'000'000'000'000'000 + i * 1'000'003;
    const int64_t written = ParseInteger(WrittenBack(absl::StrCat(integer), wide), wide).value();
    EXPECT_LT(std::abs(written - integer), 10'000);
    odd += written % 2 == 1;
  }
  EXPECT_NEAR(odd, 100, 30);
}

TEST(InferLayout, IsNotMisledByAFewStrays) {
  for (const auto& [cell, stray, type] :
       {std::tuple{"2024-01-31", "soon", v1::COLUMN_TYPE_DATETIME},
        {"12", "007", v1::COLUMN_TYPE_INTEGER},
        {"$12", "free", v1::COLUMN_TYPE_INTEGER},
        {"yes", "yse", v1::COLUMN_TYPE_BOOLEAN}}) {
    ASSERT_OK_AND_ASSIGN(const v1::Column column,
                         InferColumn(Cells(100, [cell = cell, stray = stray](int i) {
                           return i % 50 == 7 ? stray : cell;
                         })));
    EXPECT_EQ(column.type(), type) << cell;
  }
}

TEST(InferLayout, TakesAClosedVocabularyOfLongLabelsForACategory) {
  ASSERT_OK_AND_ASSIGN(const v1::Column column, InferColumn(Cells(400, [](int i) {
                         return absl::StrCat("Farming, fishing and other work of kind ", i % 40);
                       })));
  EXPECT_EQ(column.type(), v1::COLUMN_TYPE_CATEGORY);
}

TEST(InferLayout, LearnsHowTagsAreWritten) {
  ASSERT_OK_AND_ASSIGN(const v1::Column column, InferColumn("['a'; 'b']|['c']|[]"));
  const v1::TagFormat& format = column.tag_format();
  EXPECT_THAT((std::vector{format.opening(), format.quote(), format.separator(), format.closing()}),
              ElementsAre("[", "'", "; ", "]"));
}

TEST(InferLayout, FollowsANestedFile) {
  ASSERT_OK_AND_ASSIGN(const Table table, ReadTable(R"({"o": {"n": 1.5}, "l": [1, 2], "s": "NA"}
{"o": null, "l": []})",
                                                    "a.jsonl", {}));
  WorkMeter meter(absl::OkStatus);
  ASSERT_OK_AND_ASSIGN(const v1::TableLayout layout, InferLayout(table, {}, meter));
  std::vector<std::string> found;
  for (const v1::Column& column : layout.columns()) {
    found.push_back(absl::StrCat(column.storage().parent(), ">", v1::ColumnType_Name(column.type()),
                                 " ", column.missing_count()));
  }
  EXPECT_THAT(found, ElementsAre(">COLUMN_TYPE_OBJECT 1", "o>COLUMN_TYPE_DECIMAL 1",
                                 ">COLUMN_TYPE_ARRAY 0", ">COLUMN_TYPE_CATEGORY 1"));
}

TEST(InferLayout, KeepsWholeNumbersWithAPointWhole) {
  ASSERT_OK_AND_ASSIGN(const v1::Column column, InferColumn("22.0|7.0"));
  EXPECT_EQ(column.number_format().min_decimals(), 1);
  EXPECT_EQ(column.number_format().max_decimals(), 0);
}

TEST(InferLayout, TakesWordsAsMissingOnlyAmongNumbers) {
  ASSERT_OK_AND_ASSIGN(const v1::Column numbers, InferColumn("1|NA||None|NA"));
  EXPECT_THAT(numbers.missing_spellings(), ElementsAre("NA", "", "None"));
  EXPECT_EQ(numbers.missing_count(), 4);
  EXPECT_EQ(numbers.distinct_count(), 4);
  ASSERT_OK_AND_ASSIGN(const v1::Column labels, InferColumn("EU|NA||None"));
  EXPECT_THAT(labels.missing_spellings(), ElementsAre(""));
  EXPECT_EQ(labels.missing_count(), 1);
}

TEST(InferLayout, SettlesAnAmbiguousColumnByTheOthersOrByTheCaller) {
  const auto value = [](const absl::StatusOr<v1::TableLayout>& layout) {
    return ParseNumber("1.234", layout.value().columns(0));
  };
  EXPECT_EQ(value(Infer("a;b\n1.234;0,5\n")), 1234);
  EXPECT_EQ(value(Infer("a;b\n1.234;0.5\n")), 1.234);
  EXPECT_EQ(value(Infer("a,b\n1.234,5\n")), 1.234);
  EXPECT_THAT(Infer("a;b\n1.234;5\n"), Refused(R"(column "a" has numbers like "1.234")"));
  EXPECT_THAT(Infer("a\tb\n1,234\t5\n"), Refused("--decimal-mark"));
  v1::ReadOptions options;
  options.set_decimal_mark(",");
  EXPECT_EQ(value(Infer("a;b\n1.234;5\n", {}, options)), 1234);
}

TEST(InferLayout, FollowsTheSpec) {
  for (const auto& [cells, type] : {std::pair{"1|2", v1::COLUMN_TYPE_CATEGORY},
                                    {"007|22.0", v1::COLUMN_TYPE_INTEGER},
                                    {"1|2", v1::COLUMN_TYPE_DECIMAL},
                                    {"0|1|", v1::COLUMN_TYPE_BOOLEAN},
                                    {"86400|0", v1::COLUMN_TYPE_DATETIME},
                                    {"a b|c", v1::COLUMN_TYPE_TAGS},
                                    {"a b|c", v1::COLUMN_TYPE_TEXT},
                                    {"1|2", v1::COLUMN_TYPE_IDENTIFIER}}) {
    ASSERT_OK_AND_ASSIGN(const v1::Column column, InferColumn(cells, type));
    EXPECT_EQ(column.type(), type);
  }
}

TEST(InferLayout, RefusesASpecThatDoesNotFit) {
  EXPECT_THAT(InferColumn("1|2.5", v1::COLUMN_TYPE_INTEGER), Refused(R"(it holds "2.5")"));
  EXPECT_THAT(InferColumn("1|x", v1::COLUMN_TYPE_DECIMAL), Refused(R"(it holds "x")"));
  EXPECT_THAT(InferColumn("0|2", v1::COLUMN_TYPE_BOOLEAN), Refused(R"(it holds "2")"));
  EXPECT_THAT(InferColumn("2024-01-31|x", v1::COLUMN_TYPE_DATETIME), Refused(R"(it holds "x")"));
  EXPECT_THAT(InferColumn("1", v1::COLUMN_TYPE_ARRAY), Refused("cannot have the type array"));
  v1::TableSpec spec;
  spec.add_columns()->set_name("b");
  spec.mutable_columns(0)->set_type(v1::COLUMN_TYPE_CATEGORY);
  EXPECT_THAT(Infer("a\n1\n", spec), Refused(R"("b", which the table does not have)"));
  spec.add_columns()->set_name("b");
  EXPECT_THAT(Infer("b\n1\n", spec), Refused("twice"));
}

}  // namespace
}  // namespace tabgen
