#include "tests/e2e/service_test.h"

#include <iostream>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "re2/re2.h"

#include "core/table_reader.h"
#include "demo/shop_orders.h"
#include "tests/tiny_checkpoint.h"

namespace tabgen {
namespace {

using Cells = std::vector<std::string_view>;

// What the tests compare between the real rows and the synthetic ones.
struct OrderFacts {
  explicit OrderFacts(std::string_view csv) {
    static const RE2 order(
        R"(ORD-\d{6},\d{4}-\d\d-\d\d \d\d:\d\d,[^,@]+@[^,]+,([^,]+,\w+),\d+,\$\d+\.\d\d,(\w+,\w+),)"
        R"((?:true|false),\d{4}-\d\d-\d\d,[1-5]?)");
    const Cells lines = absl::StrSplit(csv, '\n', absl::SkipEmpty());
    header = lines.at(0);
    for (size_t line = 1; line < lines.size(); ++line, ++rows) {
      std::string_view product;
      std::string_view city;
      if (!RE2::FullMatch(lines[line], order, &product, &city)) misformatted = lines[line];
      dependent_pairs.insert({product, city});
    }
  }

  std::string_view header;
  int64_t rows = 0;
  // Each product with its category, and each city with its region.
  std::set<std::string_view> dependent_pairs;
  std::string_view misformatted;
};

}  // namespace

std::string Program(const char* name) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path() / "../bin" / name;
}

std::string Tool(const char* name) { return std::filesystem::path(TABGEN_TOOLS) / name; }

std::vector<std::string> ColumnOf(const std::string& contents, std::string_view name,
                                  std::string_view file_name) {
  const Table table = ReadTable(contents, file_name, {}).value();
  std::vector<std::string> cells;
  for (const TextColumn& column : table.columns) {
    if (column.name != name) continue;
    for (const int32_t code : column.codes) cells.push_back(column.values[code]);
  }
  EXPECT_FALSE(cells.empty()) << "there is no column " << name;
  return cells;
}

ServiceTest::ServiceTest()
    : table(folder.Write("orders.csv", ShopOrdersCsv(kTableRows, 1))), hub([](const std::string&) {
        return "HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n";
      }) {
  WriteTinyCheckpoint(base_model);
}

ServiceTest::~ServiceTest() {
  if (HasFailure() && server) std::cerr << "The server's log:\n" << server->Log();
}

Arguments ServiceTest::ServiceCommand(const char* program) const {
  return {"env",
          "HF_ENDPOINT=" + hub.url(),
          "HF_HUB_CACHE=" + Path("hub"),
          "HF_HUB_OFFLINE=0",
          "no_proxy=127.0.0.1",
          "SPDLOG_LEVEL=info",
          "AWS_EC2_METADATA_DISABLED=true",
          "TABGEN_WORKER_TOKEN=the-workers-own-token",
          "TABGEN_CHECKPOINT_EVERY=100ms",
          Program(program)};
}

void ServiceTest::StartServer(int workers, const Arguments& options) {
  server.emplace(ServiceCommand("tabgen-server") +
                 Arguments{"--data-dir", Path("data"), "--listen", address, "--metrics-listen",
                           "127.0.0.1:0", "--lease", "3s", "--workers", std::to_string(workers)} +
                 options);
  address = server->AwaitLog("listening on ");
}

Process ServiceTest::StartWorker() const {
  return Process(ServiceCommand("tabgen-worker") + Arguments{"--server", address});
}

Arguments ServiceTest::ClientCommand(const Arguments& arguments) const {
  return Arguments{"env", "TERM=xterm", "TABGEN_SERVER=" + address, Program("tabgen-client")} +
         arguments;
}

std::string ServiceTest::OutputOf(const Arguments& arguments) const {
  const Outcome outcome = RunClient(arguments);
  EXPECT_THAT(outcome, Succeeds());
  return outcome.out;
}

Arguments ServiceTest::QuickSubmit() const {
  return {"submit", table, "--base-model", base_model, "--epochs", "1"};
}

Arguments ServiceTest::FastSubmit(const std::string& file) {
  return {"submit", file, "--recipe", "fast", "--seed", "1"};
}

Arguments ServiceTest::LongSubmit(const std::string& time) const {
  return {"submit", table, "--base-model", base_model, "--epochs", "1000000", "--max-time", time};
}

std::string ServiceTest::Detach(const Arguments& arguments) const {
  return std::string(absl::StripAsciiWhitespace(OutputOf(arguments + Arguments{"--detach"})));
}

void ServiceTest::TrainModel() const {
  EXPECT_THAT(RunClient(QuickSubmit() + Arguments{"--model", "orders", "--rows", "0"}), Succeeds());
}

v1::Job ServiceTest::AwaitJob(const std::string& name,
                              const std::function<bool(const v1::Job&)>& is_ready) const {
  return Api().WatchJob(name, [&](const auto& change) { return !is_ready(change.job()); }).value();
}

v1::Job ServiceTest::AwaitTraining(const std::string& name) const {
  // The count moves at most every 200 ms, so by its second move a checkpoint has been written.
  return AwaitJob(name, [seen = std::set<int64_t>()](const v1::Job& job) mutable {
    if (job.progress().phase() == v1::PHASE_TRAINING) seen.insert(job.progress().done());
    return seen.size() > 2;
  });
}

void ServiceTest::ExpectOrders(const std::string& csv, int64_t rows) const {
  const std::string real_csv = FileContents(table);
  const OrderFacts real(real_csv);
  const OrderFacts synthetic(csv);
  EXPECT_EQ(synthetic.header, real.header);
  EXPECT_EQ(synthetic.rows, rows);
  EXPECT_EQ(synthetic.misformatted, "");
  EXPECT_THAT(synthetic.dependent_pairs, testing::IsSubsetOf(real.dependent_pairs));
}

}  // namespace tabgen
