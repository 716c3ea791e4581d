// The fixture of the end-to-end tests: the real programs, a table and a tiny base model.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

#include "client/library/client.h"
#include "tests/e2e/process.h"
#include "tests/mock_http_server.h"
#include "tests/temp_folder.h"

namespace tabgen {

MATCHER(Succeeds, "") { return arg.status == 0; }

// Matches an Outcome with a non-zero status, no result and exactly one error, which holds `text`.
MATCHER_P(FailsSaying, text, "") {
  const size_t error = arg.err.find("tabgen-client: error: ");
  return arg.status > 0 && arg.out.empty() && arg.err.find(text, error) != std::string::npos &&
         arg.err.find('\n', error) + 1 == arg.err.size();
}

// The path of one of tabgen's programs, and of one from the environment.
std::string Program(const char* name);
std::string Tool(const char* name);

// One column's cells. `file_name` gives the format of `contents`.
std::vector<std::string> ColumnOf(const std::string& contents, std::string_view name,
                                  std::string_view file_name = "rows.csv");

class ServiceTest : public testing::Test {
 protected:
  static constexpr int kTableRows = 600;

  ServiceTest();
  // Prints the server's log after a failure.
  ~ServiceTest() override;

  // Replaces a running server, with the same data folder and address.
  void StartServer(int workers = 1, const Arguments& options = {});
  // A worker that the server does not supervise.
  Process StartWorker() const;

  Arguments ClientCommand(const Arguments& arguments) const;
  Outcome RunClient(const Arguments& arguments) const {
    return Process(ClientCommand(arguments)).Wait();
  }
  // Expects success, and returns standard output.
  std::string OutputOf(const Arguments& arguments) const;

  // The arguments that train `fast` on any file to the end, with a fixed seed.
  static Arguments FastSubmit(const std::string& file);
  // The arguments that train on the table briefly.
  Arguments QuickSubmit() const;
  // The arguments that train on it for as long as `time`, however fast the machine is.
  Arguments LongSubmit(const std::string& time) const;
  // Returns the job's name.
  std::string Detach(const Arguments& arguments) const;
  // Trains `models/orders`.
  void TrainModel() const;

  Client Api() const { return Client({.channel = {.address = address}}); }
  v1::Job JobNow(const std::string& name) const { return Api().GetJob(name).value(); }
  // Returns once a job is training, and has saved a checkpoint.
  v1::Job AwaitTraining(const std::string& name) const;
  v1::Job AwaitJob(const std::string& name,
                   const std::function<bool(const v1::Job&)>& is_ready) const;

  // Checks that `csv` has `rows` rows, with the table's header, formats and dependencies.
  void ExpectOrders(const std::string& csv, int64_t rows) const;

  std::string Path(const char* name) const { return folder.path() / name; }

  const TempFolder folder;
  const std::string table;
  const std::string base_model = Path("tiny");
  // A model hub that knows no models.
  const MockHttpServer hub;
  std::optional<Process> server;
  std::string address = "127.0.0.1:0";

 private:
  Arguments ServiceCommand(const char* program) const;
};

}  // namespace tabgen
