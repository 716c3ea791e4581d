// Tables as other tools write them, and columns that cannot be compared cell by cell.

#include <array>
#include <map>

#include "tests/worker/report/report_testing.h"

namespace tabgen::report {
namespace {

using absl::StatusCode;
using testing::ElementsAre;
using testing::Ge;
using testing::HasSubstr;
using testing::Pair;
using Compared = v1::ComparedColumn;

std::string Lines(std::string header, int rows, const std::function<std::string(int)>& line) {
  for (int row = 0; row < rows; ++row) absl::StrAppend(&header, line(row), "\n");
  return header;
}

std::vector<std::pair<std::string, int>> Treatments(const v1::Evaluation& evaluation) {
  std::vector<std::pair<std::string, int>> treatments;
  for (const Compared& column : evaluation.columns()) {
    treatments.emplace_back(column.name(), column.treatment());
  }
  return treatments;
}

// Each column's shape, in hundredths.
std::map<std::string, double> Shapes(const v1::Scorecard& card) {
  std::map<std::string, double> shapes;
  for (const v1::ColumnScore& column : card.columns()) {
    shapes[column.column()] = std::round(100 * column.shape());
  }
  return shapes;
}

TEST(OtherToolsTest, OrderAndSpellingDoNotMatter) {
  const std::string real = Lines("day;price;zip;paid;size\n", 60, [](int i) {
    return absl::StrFormat("%02d.03.2024;%d,50;0%d;%s;%s", 1 + i % 28, 1000 + i * 7 % 50,
                           2130 + i % 3, i % 2 ? "yes" : "no", i % 7 ? absl::StrCat(i % 5) : "NA");
  });
  const std::string respelt = Lines("size,paid,zip,price,day\n", 60, [](int i) {
    return absl::StrFormat("%s, %s,%d.0,%d.5,03/%02d/2024 00:00:00",
                           i % 7 ? absl::StrCat(i % 5, ".0") : "nan", i % 2 ? "True" : "False",
                           2130 + i % 3, 1000 + i * 7 % 50, 1 + i % 28);
  });
  const v1::Scorecard card = Score({real, {respelt}, "", {"shape", "copies"}});
  for (const v1::ColumnScore& column : card.columns()) {
    EXPECT_NEAR(column.shape(), 1, 1e-9) << column.column();
  }
  EXPECT_EQ(FigureOf(card, "copies").value(), 1);
}

TEST(OtherToolsTest, OtherColumnsAreRefusedUnlessDropped) {
  Trial trial = {"a,b\n1,x\n2,y\n3,z\n", {"a\n1\n"}, "", {"shape"}};
  EXPECT_THAT(RunTrial(trial), FailsWith(StatusCode::kInvalidArgument,
                                         R"("synthetic0.csv" lacks the real rows' column "b")"));
  trial.synthetic = {"a,b,index\n1,x,0\n"};
  EXPECT_THAT(RunTrial(trial), FailsWith(StatusCode::kInvalidArgument, R"(a column "index")"));
  trial.synthetic = {"a,b\nx,1\n"};
  EXPECT_THAT(RunTrial(trial), FailsWith(StatusCode::kInvalidArgument, "real rows have numbers"));

  v1::ColumnSpec& dropped = *trial.table.add_columns();
  dropped.set_name("b");
  dropped.set_drop(true);
  trial.synthetic = {"a\n1\n", "b,a\nx,1\n"};
  EXPECT_OK(RunTrial(trial));
}

TEST(OtherToolsTest, PersonalColumnsAreLeftOutButMustNotBeReused) {
  const auto people = [](int first) {
    return Lines("email,age,remark\n", 200, [&](int i) {
      return absl::StrFormat("user%d@example.org,%d,The parcel %d came %slate", first + i,
                             20 + i % 50, first + i, i % 2 ? "very " : "");
    });
  };
  Trial trial = {people(0), {people(5000), people(100)}, "", {"shape", "reuse"}};
  v1::ColumnSpec& remark = *trial.table.add_columns();
  remark.set_name("remark");
  remark.set_type(v1::COLUMN_TYPE_TEXT);
  ASSERT_OK_AND_ASSIGN(const EvaluationOutput output, RunTrial(trial));
  EXPECT_THAT(Treatments(output.evaluation),
              ElementsAre(Pair("email", Compared::TREATMENT_LEFT_OUT),
                          Pair("age", Compared::TREATMENT_NUMBER),
                          Pair("remark", Compared::TREATMENT_LENGTH)));
  const auto& cards = output.evaluation.scorecards();
  EXPECT_EQ(FigureOf(cards[0], "shape").value(), 1);
  EXPECT_EQ(FigureOf(cards[0], "reused").grade(), v1::GRADE_GOOD);
  EXPECT_EQ(FigureOf(cards[1], "reused").value(), 0.5);
  EXPECT_EQ(FigureOf(cards[1], "reused").grade(), v1::GRADE_POOR);

  trial.target = "email";
  EXPECT_THAT(RunTrial(trial), FailsWith(StatusCode::kInvalidArgument, "personal data"));
}

TEST(OtherToolsTest, RareLabelsThatAreKeptSecretCostNoGrade) {
  // Half of the streets are rare, and every link is.
  const auto homes = [](std::string_view stem) {
    return Lines("street,link,rooms\n", 400, [&](int i) {
      const std::string street = i % 2 ? absl::StrCat("Common ", i % 3) : absl::StrCat(stem, i / 4);
      return absl::StrCat(street, ",/", stem, "/", i, ",", i % 7);
    });
  };
  Trial trial = {homes("Real"), {homes("Made")}, "", {"shape", "detection", "reuse"}};
  for (const char* name : {"street", "link"}) {
    v1::ColumnSpec& column = *trial.table.add_columns();
    column.set_name(name);
    column.set_type(v1::COLUMN_TYPE_CATEGORY);
  }
  const v1::Scorecard card = Score(trial);
  EXPECT_THAT(Shapes(card), ElementsAre(Pair("rooms", 100), Pair("street", 50)));
  EXPECT_EQ(card.verdict().grade(), v1::GRADE_GOOD) << card.verdict().DebugString();
  trial.synthetic = {trial.real};
  EXPECT_EQ(FigureOf(Score(trial), "reused").grade(), v1::GRADE_POOR);
}

TEST(OtherToolsTest, ListsAreComparedByLengthAndByTheirFirstItems) {
  const auto orders = [](int shift) {
    return Lines("", 90, [&](int i) {
      const std::array<std::string, 3> lists = {"", absl::StrCat(i % 7),
                                                absl::StrCat(i % 7, ",", shift + i % 5)};
      return absl::StrFormat(R"({"shop":"%c","sizes":[%s]})", 'a' + i % 4, lists[i % 3]);
    });
  };
  EXPECT_THAT(Shapes(Score({.real = orders(0), .synthetic = {orders(100)}, .extension = ".jsonl"})),
              ElementsAre(Pair("shop", 100), Pair("sizes", 100), Pair("sizes[0]", 100),
                          Pair("sizes[1]", 0)));
}

TEST(OtherToolsTest, TimesAreAlsoComparedByWeekdayAndHour) {
  const auto visits = [](int first_day, int hour) {
    return Lines("arrived,fee\n", 200, [&](int i) {
      return absl::StrFormat("%s %02d:%02d,$%d.50",
                             absl::FormatCivilTime(absl::CivilDay(2024, 1, first_day + 7 * i)),
                             hour, i % 60, i % 40);
    });
  };
  ASSERT_OK_AND_ASSIGN(const EvaluationOutput output,
                       RunTrial({visits(1, 9), {visits(2, 9), visits(1, 21)}, "", {"shape"}}));
  const auto& cards = output.evaluation.scorecards();
  EXPECT_THAT(Shapes(cards[0]), ElementsAre(Pair("arrived", Ge(99)), Pair("arrived (hour)", 100),
                                            Pair("arrived (weekday)", 0), Pair("fee", 100)));
  EXPECT_EQ(Shapes(cards[1])["arrived (hour)"], 0);
  // The mean keeps the field's definition, and the verdict sees more.
  EXPECT_GT(FigureOf(cards[0], "shape").value(), 0.99);
  EXPECT_EQ(GradeOf(cards[0], v1::ASPECT_FIDELITY), v1::GRADE_POOR);
  for (const char* tick : {">Mon<", ">$20<", " 2025<"}) EXPECT_THAT(output.page, HasSubstr(tick));
}

TEST(OtherToolsTest, TagsAndWordsAreComparedByWhatTheySay) {
  const auto goods = [](int shift, std::string_view words) {
    return Lines("kind,colours,remark\n", 400, [&](int i) {
      return absl::StrFormat("kind %d,%s;%s,Parcel %d %s", i % 2, (i + shift) % 2 ? "red" : "blue",
                             i % 3 ? "matt" : "gloss", i, words);
    });
  };
  Trial trial = {goods(0, "came late"), {goods(1, "was lost")}, "", {"shape", "trend"}};
  for (const auto& [name, type] :
       {std::pair("colours", v1::COLUMN_TYPE_TAGS), std::pair("remark", v1::COLUMN_TYPE_TEXT)}) {
    v1::ColumnSpec& column = *trial.table.add_columns();
    column.set_name(name);
    column.set_type(type);
  }
  const v1::Scorecard card = Score(trial);
  EXPECT_THAT(Shapes(card),
              testing::IsSupersetOf({Pair("colours", 100), Pair("colours (has matt)", 100),
                                     Pair("remark", 100), Pair("remark (words)", 0)}));
  // Each kind has the other's colour.
  EXPECT_EQ(card.pairs(0).first(), "kind");
  EXPECT_THAT(card.pairs(0).second(), testing::AnyOf("colours (has red)", "colours (has blue)"));
  EXPECT_EQ(card.pairs(0).trend(), 0);
}

}  // namespace
}  // namespace tabgen::report
