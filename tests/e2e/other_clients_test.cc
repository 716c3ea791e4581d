// The service as other tools see it.
#include <cstdlib>
#include <filesystem>
#include <string>

#include "tests/e2e/service_test.h"
#include "tests/http_get.h"

namespace tabgen {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::Each;
using ::testing::HasSubstr;
using ::testing::SizeIs;
using ::testing::StartsWith;

using OtherClientsTest = ServiceTest;

TEST_F(OtherClientsTest, GrpcurlDrivesAJobAndPrometheusSeesIt) {
  StartServer();
  const Arguments health = {Tool("grpcurl"), "-plaintext", address, "grpc.health.v1.Health/Check"};
  EXPECT_THAT(Process(health).Wait().out, HasSubstr("\"SERVING\""));
  const Outcome outcome = Process({"env", "PATH=" + Tool("") + ":" + std::getenv("PATH"),
                                   "examples/grpcurl/synthesize.sh", address, table})
                              .Wait();
  ASSERT_THAT(outcome, Succeeds());
  ExpectOrders(outcome.out, 100);

  const std::string metrics = HttpGet("http://" + server->AwaitLog("metrics on ") + "/metrics");
  EXPECT_THAT(metrics, HasSubstr("\ntabgen_rows_committed_total 100\n"));
  EXPECT_THAT(metrics, HasSubstr("CreateJob"));
}

TEST_F(OtherClientsTest, ThePythonExampleDrivesAJob) {
  StartServer();
  const std::string stubs = folder.path();
  Arguments protoc = {Tool("protoc"), "-Iproto", "--python_out=" + stubs, "--grpc_out=" + stubs,
                      "--plugin=protoc-gen-grpc=" + Tool("grpc_python_plugin")};
  for (const auto& file : std::filesystem::directory_iterator("proto/tabgen/v1"))
    protoc.push_back(file.path());
  ASSERT_THAT(Process(protoc).Wait(), Succeeds());

  const Outcome outcome =
      Process({"env", "PYTHONPATH=" + stubs, "no_proxy=127.0.0.1", Tool("python"),
               "examples/python/synthesize.py", table, "--server", address, "--rows", "30"})
          .Wait();
  ASSERT_THAT(outcome, Succeeds());
  EXPECT_THAT(ColumnOf(outcome.out, "order_id"), AllOf(SizeIs(30), Each(StartsWith("ORD-"))));
  // The DataFrame has its nullable types back.
  EXPECT_THAT(outcome.err, ContainsRegex("express[^\n]* boolean.*rating[^\n]* Int64"));
}

TEST_F(OtherClientsTest, TheCppExampleDrivesAJob) {
  StartServer();
  const Outcome outcome = Process({Program("tabgen-example"), address, table}).Wait();
  ASSERT_THAT(outcome, Succeeds());
  ExpectOrders(outcome.out, 100);
}

}  // namespace
}  // namespace tabgen
