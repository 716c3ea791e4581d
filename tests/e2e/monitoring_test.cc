// What the real programs tell an operator, and what they keep to themselves.
#include <string>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "nlohmann/json.hpp"

#include "tests/e2e/service_test.h"
#include "tests/http_get.h"

namespace tabgen {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

using MonitoringTest = ServiceTest;

std::string MetricsAt(const std::string& rest_of_log_line) {
  return HttpGet(rest_of_log_line.substr(0, rest_of_log_line.find('"')) + "/metrics");
}

TEST_F(MonitoringTest, LogsAndMetricsNameTheJobButNoTokenOrCell) {
  const std::string token = "canary-token";
  const Arguments hash = {"sh", "-c", "printf %s $0 | sha256sum | head -c 64", token};
  const std::string access = folder.Write(
      "access.json", R"({"tenants": [{"name": "shop", "credentials": {"token_sha256": [")" +
                         Process(hash).Wait().out + R"("]}}]})");
  StartServer(0, {"--access", access});
  Process worker(Arguments{"env", "SPDLOG_LEVEL=trace", Program("tabgen-worker")} +
                 Arguments{"--server", address, "--token-file", Path("data/worker.token"),
                           "--log-format=json", "--metrics-listen=127.0.0.1:0"});
  const auto run = [&](const std::string& with_token, const Arguments& arguments) {
    return Process(Arguments{"env", "TABGEN_TOKEN=" + with_token} + ClientCommand(arguments))
        .Wait();
  };

  const std::string file = folder.Write(
      "canary.csv", absl::StrReplaceAll(FileContents(table), {{"North", "canary-cell"}}));
  const Outcome made =
      run(token, FastSubmit(file) + Arguments{"--epochs", "1", "--model", "canary"});
  ASSERT_THAT(made, Succeeds());
  ASSERT_THAT(made.out, HasSubstr("canary-cell"));
  EXPECT_THAT(run(token, {"sample", "canary", "--where", "region=canary-unknown"}),
              FailsSaying("canary-unknown"));
  EXPECT_THAT(run("canary-wrong", {"jobs"}), FailsSaying("does not know this token"));
  worker.AwaitLog("sample failed");

  const std::string worker_metrics = MetricsAt(worker.AwaitLog("metrics on "));
  const std::string server_metrics = MetricsAt(server->AwaitLog("metrics on "));
  for (const std::string& text : {server->Log(), worker.Log(), server_metrics, worker_metrics}) {
    EXPECT_THAT(text, Not(HasSubstr("canary")));
    EXPECT_THAT(text, Not(HasSubstr(FileContents(Path("data/worker.token")))));
  }
  EXPECT_THAT(server_metrics, HasSubstr("tabgen_jobs_ended_total{outcome=\"failed\"} 1\n"));
  EXPECT_THAT(server_metrics, HasSubstr("{code=\"UNAUTHENTICATED\",method=\"ListJobs\"} 1\n"));
  EXPECT_THAT(worker_metrics, HasSubstr("tabgen_worker_rows_total 600\n"));
  EXPECT_THAT(worker_metrics, HasSubstr("{kind=\"train\",outcome=\"succeeded\"} 1\n"));
  EXPECT_THAT(worker_metrics, HasSubstr("tabgen_worker_loss{rows=\"training\"}"));

  const std::string log = worker.Log();
  std::string failed_job;
  for (const std::string_view line : absl::StrSplit(log, '\n', absl::SkipEmpty())) {
    const auto fields = nlohmann::json::parse(line);
    if (fields.at("message") == "sample failed") failed_job = fields.at("job");
  }
  EXPECT_THAT(server->Log(), HasSubstr("tenant=shop job=" + failed_job + " code="));
}

}  // namespace
}  // namespace tabgen
