// tabgen-client's commands, when all goes well and when the user errs.
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_replace.h"
#include "nlohmann/json.hpp"

#include "tests/e2e/service_test.h"

namespace tabgen {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;
using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using CommandsTest = ServiceTest;

TEST_F(CommandsTest, SubmitMakesRowsLikeTheInput) {
  StartServer();
  const Outcome submitted =
      RunClient(QuickSubmit() + Arguments{"--model", "orders", "--out", Path("out.csv")});
  ASSERT_THAT(submitted, Succeeds());
  EXPECT_THAT(submitted.out, IsEmpty());
  EXPECT_THAT(submitted.err, AllOf(HasSubstr("sample models/orders"), Not(HasSubstr("\x1B"))));
  ExpectOrders(FileContents(Path("out.csv")), kTableRows);

  const std::string job = Api().GetModel("models/orders")->job();
  EXPECT_EQ(RunClient({"jobs", "fetch", job}).out, FileContents(Path("out.csv")));
  for (const char* verb : {"show", "watch"}) {
    EXPECT_THAT(RunClient({"jobs", verb, job}).out, ContainsRegex("\nvalue +[0-9.]+ +[0-9.]+\n"));
  }
  EXPECT_THAT(RunClient({"jobs"}).out, ContainsRegex(job + " +succeeded"));
  EXPECT_THAT(RunClient({"datasets"}).out, HasSubstr("orders.csv"));
  EXPECT_THAT(RunClient({"models", "show", "orders"}).out, ContainsRegex("express +boolean"));

  // The model outlives its job and its dataset.
  EXPECT_THAT(RunClient({"datasets", "delete", JobNow(job).spec().train().dataset()}), Succeeds());
  EXPECT_THAT(RunClient({"jobs", "delete", job}), Succeeds());
  ExpectOrders(RunClient({"sample", "orders", "--rows", "3", "--out", "/dev/stdout"}).out, 3);
  EXPECT_THAT(RunClient({"models", "delete", "orders"}), Succeeds());
  EXPECT_THAT(RunClient({"models"}).out, Not(HasSubstr("orders")));
}

TEST_F(CommandsTest, TheExtensionPicksTheFormat) {
  StartServer();
  const auto with_tabs = [](const std::string& csv) {
    return absl::StrReplaceAll(csv, {{",", "\t"}});
  };
  Arguments submit = QuickSubmit() + Arguments{"--model", "orders", "--rows", "0"};
  submit[1] = folder.Write("orders.tsv", with_tabs(FileContents(table)));
  ASSERT_THAT(RunClient(submit), Succeeds());
  const auto sample = [&](const std::string& out) {
    EXPECT_THAT(RunClient({"sample", "orders", "--rows", "20", "--seed", "1", "--out", out}),
                Succeeds());
    return FileContents(out);
  };
  const std::string csv = sample(Path("out.csv"));
  ExpectOrders(csv, 20);
  EXPECT_EQ(sample(Path("out.tsv")), with_tabs(csv));
  EXPECT_EQ(sample(Path("out.txt")), with_tabs(csv));
  const std::string lines = sample(Path("out.jsonl"));
  EXPECT_EQ(std::ranges::count(lines, '\n'), 20);
  EXPECT_TRUE(Json::parse(lines.substr(0, lines.find('\n')))["express"].is_boolean());
  EXPECT_EQ(Json::parse(sample(Path("out.json"))).size(), 20);
  EXPECT_EQ(OutputOf({"sample", "orders", "--rows", "20", "--seed", "1", "--format", "jsonl"}),
            lines);
  for (const char* name : {"out.csv.gz", "out.tsv.gz", "out.parquet", "out.arrow", "out.arrows"}) {
    EXPECT_EQ(ColumnOf(sample(Path(name)), "order_id", name), ColumnOf(csv, "order_id")) << name;
  }
  EXPECT_TRUE(FileContents(Path("out.csv.gz")).starts_with("\x1F\x8B"));
  EXPECT_TRUE(FileContents(Path("out.parquet")).ends_with("PAR1"));
  EXPECT_TRUE(FileContents(Path("out.arrow")).ends_with("ARROW1"));
  sample("/dev/null");
}

TEST_F(CommandsTest, ProfileFindsTheDependenciesAndStoresNothing) {
  StartServer();
  const Outcome outcome = RunClient({"profile", table, "--json", "--type", "rating=category"});
  ASSERT_THAT(outcome, Succeeds());
  const Json profile = Json::parse(outcome.out);
  EXPECT_EQ(profile["columns"][6]["type"], "decimal");
  EXPECT_EQ(profile["columns"][11]["type"], "category");
  EXPECT_TRUE(std::ranges::any_of(profile["dependencies"], [](const Json& fd) {
    return fd["lhs"] == Json::array({"city"}) && fd["rhs"] == "region";
  }));
  EXPECT_EQ(profile["order"].size(), 12);
  EXPECT_EQ(profile["complete"], true);
  EXPECT_THAT(RunClient({"profile", table}).out, HasSubstr("product -> category"));

  const Outcome odd = RunClient({"profile", folder.Write("odd.csv", "\x1B[2Jname,b\nx,1\ny,2\n")});
  EXPECT_THAT(odd.out, AllOf(HasSubstr("\\x1b[2Jname"), Not(HasSubstr("\x1B"))));
  EXPECT_THAT(*Api().ListJobs(), IsEmpty());
  EXPECT_THAT(*Api().ListDatasets(), IsEmpty());
}

TEST_F(CommandsTest, AModelMovesToAnotherInstallation) {
  StartServer();
  TrainModel();
  const std::string rows = OutputOf({"sample", "orders", "--seed", "1"});
  OutputOf({"models", "export", "orders", Path("moved")});
  server.reset();
  fs::remove_all(Path("data"));

  StartServer();
  OutputOf({"models", "import", Path("moved")});
  EXPECT_EQ(OutputOf({"sample", "moved", "--seed", "1"}), rows);
}

TEST_F(CommandsTest, EachMistakeGivesOneErrorAndLosesNothing) {
  StartServer();
  TrainModel();
  const Arguments sample = {"sample", "orders", "--rows", "50", "--seed", "1"};
  const std::string rows = RunClient(sample).out;
  const std::string out = folder.Write("out/rows.csv", "precious");
  const auto attempt = [&](const Arguments& arguments) {
    return RunClient(arguments + Arguments{"--out", out});
  };

  // These are refused before there is a job.
  EXPECT_THAT(attempt({"submit", folder.Write("nothing.csv", "")}), FailsSaying("is empty"));
  EXPECT_THAT(attempt({"submit", Path("absent.csv")}), FailsSaying("absent.csv"));
  EXPECT_THAT(attempt({"submit", out}), FailsSaying("overwrite the input"));
  EXPECT_THAT(attempt({"submit", table, "--rows", "many"}), FailsSaying("--rows"));
  EXPECT_THAT(attempt({"submit", table, "--model", "orders"}), FailsSaying("models/orders"));
  EXPECT_THAT(attempt({"sample", "other"}), FailsSaying("models/other"));
  EXPECT_THAT(RunClient({"submit", table, "--out", Path("rows.xlsx")}), FailsSaying(".csv"));
  EXPECT_THAT(RunClient({"jobs", "show", "other"}), FailsSaying("jobs/other"));
  EXPECT_EQ(Api().ListDatasets()->size(), 1);

  const std::string ragged = folder.Write("ragged.csv", "a,b\n1,2\n3,4\n5\n6,7\n");
  EXPECT_THAT(attempt({"submit", ragged}), FailsSaying("line 4"));
  EXPECT_THAT(attempt(QuickSubmit() + Arguments{"--type", "town=category"}), FailsSaying("town"));
  EXPECT_THAT(attempt({"submit", table, "--recipe", "stew"}), FailsSaying("lora"));
  EXPECT_THAT(attempt({"submit", table, "--base-model", "no/model"}),
              FailsSaying("--base-model DIR"));
  for (const std::vector<v1::Job> jobs = *Api().ListJobs(); const v1::Job& job : jobs) {
    EXPECT_EQ(job.failed_attempts(), 0) << "bad input was retried in " << job.name();
  }

  EXPECT_EQ(FileContents(out), "precious");
  EXPECT_EQ(std::distance(fs::directory_iterator(Path("out")), {}), 1);
  EXPECT_EQ(RunClient(sample).out, rows);
}

TEST_F(CommandsTest, SaysWhenThereIsNoServer) {
  const LoopbackSocket closed;
  address = closed.address();
  EXPECT_THAT(RunClient({"submit", table, "--out", Path("out.csv")}),
              FailsSaying(address + "; start tabgen-server"));
  EXPECT_FALSE(fs::exists(Path("out.csv")));
}

TEST_F(CommandsTest, ShowsABarOnATerminalAndTheWayBackAfterCtrlC) {
  StartServer();
  const int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
  ASSERT_EQ(unlockpt(terminal), 0);
  const absl::Cleanup close_terminal = [terminal] { close(terminal); };
  std::string screen;
  const auto await_on_screen = [&](const std::string& pattern) {
    Await(
        [&] {
          std::array<char, 4096> bytes{};
          screen.append(bytes.data(),
                        std::max<ssize_t>(0, read(terminal, bytes.data(), bytes.size())));
          return testing::Value(screen, ContainsRegex(pattern));
        },
        pattern);
  };

  fs::create_directory(Path("out"));
  Process client(ClientCommand(LongSubmit("10m") + Arguments{"--out", Path("out/rows.csv")}),
                 ptsname(terminal));
  await_on_screen(
      "\r[^\n]*training \\[[#-]+\\] [0-9]+%, loss [0-9.]+, [0-9]+ rows/s, [0-9ms]+ left");
  client.Signal(SIGINT);
  const std::string job = Api().ListJobs()->front().name();
  await_on_screen("jobs watch " + job + ".*jobs cancel " + job);
  EXPECT_EQ(client.Wait().status, 128 + SIGINT);
  EXPECT_TRUE(fs::is_empty(Path("out")));
  EXPECT_EQ(JobNow(job).state(), v1::JOB_STATE_RUNNING);
}

}  // namespace
}  // namespace tabgen
