// Weekly and daily patterns and the gaps between times, kept without the model's help.

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/time/time.h"

#include "tests/status_testing.h"
#include "tests/text_proto.h"
#include "tests/worker/coded_table.h"
#include "tests/worker/sample/ignorant_decoder.h"
#include "worker/sample/calibration.h"
#include "worker/sample/imputer.h"

namespace tabgen {
namespace {

using absl::CivilDay;
using absl::CivilMinute;
using absl::FormatCivilTime;
using testing::Contains;

constexpr CivilDay kMonday(2023, 1, 2);
constexpr int kRows = 4000;

// As the cell's clock shows it.
template <typename Civil>
Civil Parse(const std::string& cell) {
  Civil time;
  EXPECT_TRUE(absl::ParseLenientCivilTime(cell.substr(0, 16), &time)) << cell;
  return time;
}

bool IsWeekend(CivilDay day) { return absl::GetWeekday(day) >= absl::Weekday::saturday; }

// On a weekday of two years, from 08:30 until 17:00. Mondays and the lunch hour are the busiest.
CivilMinute OfficeTime(const Below& below) {
  const CivilDay day = kMonday + 7 * below(104) + (below(2) == 0 ? 0 : below(5));
  return CivilMinute(day) + (below(2) == 0 ? 12 * 60 + below(60) : 510 + below(510));
}

// The parameter is the column order.
class TimesTest : public testing::TestWithParam<v1::ColumnOrder> {
 protected:
  TimesTest() { spec.set_order(GetParam()); }

  std::vector<TextRow> Sample(const std::string& csv, const std::string& conditions = "") {
    coding = CodeTable(csv, spec).coding;
    EXPECT_OK(Calibrate(std::make_unique<IgnorantDecoder>(RowCodec(coding)), 2048, absl::OkStatus,
                        coding));
    return SampleIgnorantly(coding, kRows, FromText<v1::SampleSpec>(conditions)).value();
  }

  std::vector<std::string> FactNames() const {
    std::vector<std::string> names;
    for (const v1::StoredFact& stored : coding.facts()) names.push_back(stored.fact().name());
    return names;
  }

  v1::TableSpec spec;
  v1::RowCoding coding;
};

INSTANTIATE_TEST_SUITE_P(Orders, TimesTest,
                         testing::Values(v1::COLUMN_ORDER_FD, v1::COLUMN_ORDER_FILE));

TEST_P(TimesTest, OfficeHoursComeBackOnTheColumnsOwnClock) {
  const std::string csv = RandomCsv("at", 3000, [](const Below& below) -> std::string {
    if (below(10) == 0) return "NA";
    const CivilMinute time = OfficeTime(below);
    const bool is_summer = time.month() >= 4 && time.month() <= 10;
    return FormatCivilTime(time) + (is_summer ? "+02:00" : "+01:00");
  });
  std::map<std::string, double> shares;
  std::set<std::string> different;
  for (const TextRow& row : Sample(csv)) {
    different.insert(row[0]);
    if (row[0] == "NA") {
      shares["missing"] += 1.0 / kRows;
      continue;
    }
    const auto time = Parse<CivilMinute>(row[0]);
    ASSERT_FALSE(IsWeekend(CivilDay(time))) << row[0];
    ASSERT_THAT(row[0].substr(11, 5), testing::AllOf(testing::Ge("08:30"), testing::Lt("17:00")));
    shares["Monday"] += absl::GetWeekday(time) == absl::Weekday::monday ? 1.0 / kRows : 0;
    shares["lunch"] += time.hour() == 12 ? 1.0 / kRows : 0;
    shares["2023"] += time.year() == 2023 ? 1.0 / kRows : 0;
  }
  EXPECT_NEAR(shares["missing"], 0.1, 0.02);
  EXPECT_NEAR(shares["Monday"], 0.9 * 0.6, 0.03);
  EXPECT_NEAR(shares["lunch"], 0.9 * 0.56, 0.03);
  EXPECT_NEAR(shares["2023"], 0.9 * 0.5, 0.03);
  EXPECT_GT(different.size(), 2500);

  spec.add_disabled_facts("calendar of at");
  EXPECT_GT(std::ranges::count_if(Sample(csv),
                                  [](const TextRow& row) {
                                    return row[0] != "NA" && Parse<CivilMinute>(row[0]).hour() < 8;
                                  }),
            100);
}

TEST_P(TimesTest, WeekdaysAloneComeBackInASmallTable) {
  const std::string csv = RandomCsv(
      "day", 60, [](const Below& below) { return FormatCivilTime(CivilDay(OfficeTime(below))); });
  for (const TextRow& row : Sample(csv)) ASSERT_FALSE(IsWeekend(Parse<CivilDay>(row[0]))) << row[0];
}

TEST_P(TimesTest, ATimeThatMustBeMissingLeavesItsCauseAsCommonAsItWas) {
  const std::string csv = RandomCsv("status,closed", 2000, [](const Below& below) {
    return below(2) == 0 ? "open," : "done," + FormatCivilTime(OfficeTime(below));
  });
  int open = 0;
  for (const TextRow& row : Sample(csv)) {
    ASSERT_EQ(row[0] == "open", row[1].empty());
    open += row[1].empty();
  }
  EXPECT_NEAR(open, kRows / 2.0, 150);
}

// Three calls in four take under ten minutes, and the others over an hour.
std::string CallsCsv() {
  return RandomCsv("end,start", 3000, [](const Below& below) {
    const CivilMinute start = CivilMinute(kMonday) + below(700 * 24 * 60);
    const CivilMinute end = start + (below(4) == 0 ? 61 + below(200) : below(10));
    return absl::StrCat(FormatCivilTime(end), ",", FormatCivilTime(start));
  });
}

TEST_P(TimesTest, AnEndFollowsItsStartByTheRealGaps) {
  int long_calls = 0;
  for (const TextRow& row : Sample(CallsCsv())) {
    const int64_t minutes = Parse<CivilMinute>(row[0]) - Parse<CivilMinute>(row[1]);
    ASSERT_TRUE((minutes >= 0 && minutes < 10) || (minutes > 55 && minutes <= 260)) << minutes;
    long_calls += minutes >= 10;
  }
  EXPECT_NEAR(long_calls, kRows / 4.0, 200);
}

TEST_P(TimesTest, ConditionsReachTheEndOfAGapAndASingleHour) {
  for (const char* column : {"start", "end"}) {
    const auto rows =
        Sample(CallsCsv(), absl::StrCat("where {column: '", column,
                                        "' low: '2023-06-07T14:00' high: '2023-06-07T14:59'}"));
    for (const TextRow& row : rows) {
      ASSERT_THAT(row[column == std::string("start")], testing::StartsWith("2023-06-07T14:"));
      ASSERT_LE(row[1], row[0]);
    }
  }
}

TEST_P(TimesTest, AMissingTimeIsImputedNearTheOther) {
  const RowCodec codec(CodeTable(CallsCsv(), spec).coding);
  const auto given = static_cast<double>(CivilMinute(2023, 9, 5, 10, 7) - CivilMinute(1970));
  const Draws draws(1, codec.field_count());
  RecordSampler sampler(
      std::make_unique<SymbolDrawer>(std::make_unique<IgnorantDecoder>(codec), draws), draws);
  for (const int32_t missing : {0, 1}) {
    Gap gap = {0, Evidence(codec), {missing}};
    gap.evidence.Require(1 - missing, {.numbers = {{given, given}}});
    ASSERT_EQ(gap.evidence.Propagate(), std::nullopt);
    ASSERT_OK_AND_ASSIGN(const auto records, FillGaps(codec, {&gap, 1}, {64}, sampler));
    const std::vector<Cell>& cells = records[0].cells;
    EXPECT_EQ(cells[1 - missing].number, given);
    EXPECT_NEAR(cells[0].number - cells[1].number, 130, 130);
  }
}

TEST_P(TimesTest, ADeliveryFollowsItsOrderOnAWeekdayOrIsStillOpen) {
  const std::string csv = RandomCsv("ordered,delivered", 3000, [](const Below& below) {
    const CivilMinute ordered = CivilMinute(kMonday) + below(700 * 24 * 60);
    CivilDay delivered = CivilDay(ordered) + below(6);
    while (IsWeekend(delivered)) ++delivered;
    return absl::StrCat(FormatCivilTime(ordered), "-08:00,",
                        below(3) == 0 ? "9999-12-31" : FormatCivilTime(delivered));
  });
  int open = 0;
  for (const TextRow& row : Sample(csv)) {
    if (row[1] == "9999-12-31") {
      ++open;
      continue;
    }
    const auto delivered = Parse<CivilDay>(row[1]);
    ASSERT_NEAR(delivered - Parse<CivilDay>(row[0]), 3.5, 3.5) << row[0] << " " << row[1];
    ASSERT_FALSE(IsWeekend(delivered)) << row[1];
  }
  EXPECT_NEAR(open, kRows / 3.0, 150);
  EXPECT_THAT(FactNames(), Contains("gap from ordered to delivered"));
}

TEST_P(TimesTest, TheStepsOfAProcessStayInOrderWhenOneIsMissing) {
  const std::string csv = RandomCsv("made,packed,sent", 3000, [](const Below& below) {
    const CivilMinute made = CivilMinute(kMonday) + below(700 * 24 * 60);
    const CivilMinute packed = made + below(3000);
    const CivilMinute sent = packed + below(300);
    return absl::StrCat(FormatCivilTime(made), ",", below(5) == 0 ? "" : FormatCivilTime(packed),
                        ",", FormatCivilTime(sent));
  });
  for (const TextRow& row : Sample(csv)) {
    ASSERT_TRUE(row[1].empty() || (row[0] <= row[1] && row[1] <= row[2]));
    const std::string& last_step = row[1].empty() ? row[0] : row[1];
    ASSERT_NEAR(Parse<CivilMinute>(row[2]) - Parse<CivilMinute>(last_step), 1650, 1650);
  }
}

}  // namespace
}  // namespace tabgen
