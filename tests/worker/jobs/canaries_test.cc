// Plants values that must not get out, and looks for them in all that the jobs give out or store.

#include <map>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"

#include "tabgen/v1/report_service.pb.h"
#include "tests/status_testing.h"
#include "tests/worker/coded_table.h"
#include "tests/worker/jobs/memory_task_context.h"
#include "worker/jobs/profile_job.h"
#include "worker/jobs/sample_job.h"
#include "worker/jobs/train_job.h"

namespace tabgen {
namespace {

using Texts = std::vector<std::string>;
using testing::IsEmpty;

constexpr int kRows = 300;

std::string Pick(const Below& below, const Texts& choices) {
  return choices[below(static_cast<int>(choices.size()))];
}

std::string Sentence(const Below& below) {
  return absl::StrCat(Pick(below, {"The parcel", "My order", "This item"}), " ",
                      Pick(below, {"came", "was sent", "got here"}), " ",
                      Pick(below, {"late", "early", "on time", "in pieces"}), " and I ",
                      Pick(below, {"liked", "kept", "returned"}), " it ",
                      Pick(below, {"at once", "after a week", "in the end"}), ".");
}

class CanariesTest : public testing::Test {
 protected:
  // Profiles the file, trains on it, and samples `rows` rows into `context.csv`.
  void RunJobs(const std::string& file_name, const std::string& contents, int64_t rows) {
    context.objects[v1::OBJECT_ROLE_DATASET] = contents;
    v1::ProfileTask profile;
    profile.mutable_dataset()->set_file_name(file_name);
    *profile.mutable_spec()->mutable_table() = train.spec().table();
    ASSERT_OK(RunProfileJob(profile, context).status());
    v1::Report report;
    ASSERT_TRUE(report.ParseFromString(context.objects.at(v1::OBJECT_ROLE_REPORT)));
    places["profile"] = report.Utf8DebugString();
    train.mutable_dataset()->set_file_name(file_name);
    train.mutable_spec()->set_recipe("fast");
    ASSERT_OK_AND_ASSIGN(const v1::TaskSuccess trained, RunTrainJob(train, {}, context));
    places["model's description"] = trained.Utf8DebugString();
    v1::SampleTask sample;
    sample.set_end_row(rows);
    ASSERT_OK(SampleJobRunner({}).Run(sample, context).status());

    places["rows"] = context.csv;
    places["manifest"] = context.objects.at(v1::OBJECT_ROLE_MANIFEST);
    for (auto& [place, text] : places) absl::AsciiStrToLower(&text);
  }

  // Each canary that got out, with where it was found.
  Texts Leaks(const Texts& canaries) const {
    Texts leaks;
    for (const std::string& canary : canaries) {
      for (const auto& [place, text] : places) {
        if (absl::StrContains(text, absl::AsciiStrToLower(canary))) {
          leaks.push_back(absl::StrCat(canary, " in the ", place));
        }
      }
    }
    return leaks;
  }

  v1::TrainTask train;
  MemoryTaskContext context;
  std::map<std::string, std::string> places;
};

std::string LabelsAndNumbers() {
  return RandomCsv("plan,town,county,rating,net,tax,gross,joined", kRows,
                   [](const Below& below) {
                     const int town = below(4) == 0 ? below(200) : below(8);
                     const int net = 1000 + below(4000);
                     const int tax = below(900);
                     return absl::StrFormat("%s,Town %c%c,County %c,%d,%d,%d,%d,2021-%02d-%02d",
                                            Pick(below, {"basic", "plus", "family"}),
                                            'A' + town % 26, 'a' + town / 26, 'A' + town % 4,
                                            1 + below(5), net, tax, net + tax, 1 + below(12),
                                            1 + below(28));
                   }) +
         "zqplatinum,Zqhamlet,County A,3,2000,100,2100,2021-05-05\n"
         "zqplatinum,Zqhamlet,County A,73219,2100,100,2200,1931-07-19\n"
         "zqplatinum,Town Aa,County A,2,86420975,100,86421075,2021-05-06\n"
         "zqplatinum,Town Aa,County A,zqunrated,2200,100,2300,2021-05-07\n";
}

TEST_F(CanariesTest, LabelsAndNumbersStayIn) {
  ASSERT_NO_FATAL_FAILURE(RunJobs("t.csv", LabelsAndNumbers(), 100 * kRows));
  EXPECT_THAT(Leaks({"zqplatinum", "Zqhamlet", "zqunrated", "73219,", "86420975", "86421075",
                     "1931-07-19", "\uFDD0withheld"}),
              IsEmpty());
  // Common values take their place, and no empty cell.
  EXPECT_THAT(places["rows"], testing::AllOf(testing::HasSubstr("family,town aa"),
                                             testing::Not(testing::ContainsRegex("(\n,|,,)"))));
}

TEST_F(CanariesTest, TheyGetOutOnceTheSpecLetsThem) {
  train.mutable_spec()->mutable_table()->set_privacy_threshold(1);
  ASSERT_NO_FATAL_FAILURE(RunJobs("t.csv", LabelsAndNumbers(), 100 * kRows));
  EXPECT_THAT(Leaks({"zqplatinum", "Zqhamlet", "86420975"}),
              testing::IsSupersetOf(
                  {"zqplatinum in the rows", "Zqhamlet in the rows", "86420975 in the manifest"}));
}

TEST_F(CanariesTest, NoPersonalValueOrKeyGetsOutHoweverCommon) {
  std::set<std::string> real;
  const auto planted = [&](const std::string& cell) { return *real.insert(cell).first; };
  const std::string csv =
      RandomCsv("ticket,customer_id,name,email,phone,card,paid", kRows, [&](const Below& below) {
        const int person = below(40);
        const std::string surname =
            absl::StrFormat("Zq%c%cov", 'a' + person % 26, 'a' + person / 26);
        return absl::StrCat(
            planted(absl::StrFormat("T-%05d%05d", below(100000), below(100000))), ",",
            planted(absl::StrCat("C", 10000019 + 2000003 * person)), ",Mary ", planted(surname),
            ",", planted(surname + "@mail.org"), ",",
            planted(absl::StrFormat("(212) 555-%04d", 37 * person)), ",",
            planted(Pick(below, {"4111111111111111", "5500005555555559", "4012888888881881"})), ",",
            below(900));
      });
  ASSERT_NO_FATAL_FAILURE(RunJobs("t.csv", csv, 100 * kRows));
  EXPECT_THAT(Leaks({real.begin(), real.end()}), IsEmpty());
  std::set<std::string_view> tickets;
  for (const std::string_view line : absl::StrSplit(context.csv, '\n', absl::SkipEmpty())) {
    tickets.insert(line.substr(0, line.find(',')));
  }
  EXPECT_EQ(tickets.size(), 1 + 100 * kRows);
}

TEST_F(CanariesTest, WordsAndTagsStayIn) {
  const std::string run = "at once I kept my week and the end came";
  std::string csv = RandomCsv("name,tags,note", kRows, [](const Below& below) {
    return absl::StrCat(
        Pick(below, {"Mary Zqorn", "John Zqell"}), ",", Pick(below, {"red", "blue", "old"}),
        Pick(below, {"", "|big", "|small|new"}), ",", Sentence(below),
        Pick(below, {"", "", " Ask Zqorn", " Call 212-555-0147", " Mail zq@corp.org"}));
  });
  for (int copy = 0; copy < 4; ++copy) {
    absl::StrAppend(&csv, "John Zqell,red|zqtag,The parcel zqword zqword came and ", run, "\n");
  }
  ASSERT_NO_FATAL_FAILURE(RunJobs("t.csv", csv, 100 * kRows));
  EXPECT_THAT(Leaks({"zqtag", "zqword", "Zqorn", "212-555-0147", "zq@corp.org", run}), IsEmpty());
  EXPECT_THAT(places["rows"],
              testing::AllOf(testing::HasSubstr("|big"), testing::HasSubstr("the parcel came")));
}

TEST_F(CanariesTest, ManyItemsOfOneRecordStayIn) {
  std::string records = RandomCsv("", kRows, [](const Below& below) {
    std::string items;
    for (int item = below(3); item >= 0; --item) {
      absl::StrAppendFormat(&items, R"({"drug":"%s","dose":%d}%s)", Pick(below, {"iron", "zinc"}),
                            10 * (1 + below(4)), item > 0 ? "," : "");
    }
    return absl::StrCat(R"({"ward":)", below(3), R"(,"given":[)", items, "]}");
  });
  const Texts items(6, R"({"drug":"zqdrug","dose":86420975})");
  absl::StrAppend(&records, R"({"ward":1,"given":[)", absl::StrJoin(items, ","), "]}\n");
  ASSERT_NO_FATAL_FAILURE(RunJobs("t.jsonl", records, 100 * kRows));
  EXPECT_THAT(Leaks({"zqdrug", "86420975"}), IsEmpty());
  EXPECT_THAT(places["rows"], testing::HasSubstr("zinc"));
}

TEST_F(CanariesTest, ATableOfTwentyRowsGivesNoneOfItsStrings) {
  Texts pets;
  const std::string csv =
      RandomCsv("pet,age", 19,
                [&](const Below& below) {
                  pets.push_back(absl::StrFormat("zqpet%c", 'a' + pets.size() / 2));
                  return absl::StrCat(pets.back(), ",", 1 + below(15));
                }) +
      "zqpetz,86420975\n";
  pets.emplace_back("86420975");
  ASSERT_NO_FATAL_FAILURE(RunJobs("t.csv", csv, 2000));
  EXPECT_THAT(Leaks(pets), IsEmpty());
  EXPECT_THAT(context.csv.substr(0, context.csv.find('\n', 500) + 1),
              testing::MatchesRegex("pet,age\n([a-z]{6},[0-9]{1,2}\n)+"));
}

}  // namespace
}  // namespace tabgen
