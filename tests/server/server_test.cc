// The whole server, over gRPC, with the test as its worker.
#include <future>

#include "absl/crc/crc32c.h"
#include "absl/strings/str_cat.h"
#include "grpcpp/impl/client_unary_call.h"
#include "rpc/health.pb.h"

#include "tests/e2e/process.h"
#include "tests/http_get.h"
#include "tests/server/server_fixture.h"

namespace tabgen {
namespace {

using enum absl::StatusCode;
using testing::HasSubstr;

TEST_F(ServerTest, AShortUploadResumesAndARepeatReturnsTheSameDataset) {
  const std::string header = absl::StrCat("request_id: 'r' size_bytes: 6 crc32c: ",
                                          static_cast<uint32_t>(absl::ComputeCrc32c("abcdef")));
  EXPECT_EQ(UploadedBytes(), 0);
  EXPECT_THAT(Upload(header, {"ab", "cd"}), FailsWith(kFailedPrecondition, "4 of 6"));
  EXPECT_EQ(UploadedBytes(), 4);
  EXPECT_THAT(Upload(header + " offset: 5", {"f"}), FailsWith(kOutOfRange, "holds 4"));
  ASSERT_OK_AND_ASSIGN(const v1::Dataset dataset, Upload(header + " offset: 4", {"ef"}));
  EXPECT_EQ(dataset.size_bytes(), 6);
  EXPECT_EQ(Must(Upload(header, {"abcdef"})).name(), dataset.name());
  EXPECT_THAT(Upload("request_id: 'r' size_bytes: 1", {"x"}),
              FailsWith(kAlreadyExists, "different file"));
  EXPECT_EQ(DatasetCount(), 1);
}

TEST_F(ServerTest, ACancelledUploadKeepsItsBytesAndCreatesNoDataset) {
  grpc::ClientContext context;
  v1::UploadDatasetResponse response;
  const auto writer = Datasets(channel_).UploadDataset(&context, &response);
  auto request =
      FromText<v1::UploadDatasetRequest>("header { file_name: 't.csv' request_id: 'r' }");
  request.set_data(std::string(17 << 20, 'x'));
  ASSERT_TRUE(writer->Write(request));
  while (UploadedBytes() == 0) absl::SleepFor(absl::Milliseconds(2));
  context.TryCancel();
  EXPECT_FALSE(writer->Finish().ok());
  // A shutdown waits for the call's handler.
  Restart();
  EXPECT_EQ(DatasetCount(), 0);
  EXPECT_EQ(UploadedBytes(), 17 << 20);
}

TEST_F(ServerTest, BadUploadsAreRefusedAndForgotten) {
  EXPECT_THAT(Upload("request_id: 'r' crc32c: 1", {"abc"}), FailsWith(kDataLoss, "crc32c"));
  EXPECT_THAT(Upload("request_id: 'r' size_bytes: 2", {"abc"}),
              FailsWith(kInvalidArgument, "longer"));
  EXPECT_THAT(Upload("", {}), FailsWith(kInvalidArgument, "'t.csv' is empty"));
  EXPECT_THAT(Upload("size_bytes: 0", {}), FailsWith(kInvalidArgument, "'t.csv' is empty"));
  EXPECT_THAT(Upload("size_bytes: 5000000000", {}), FailsWith(kInvalidArgument, "4 GiB limit"));
  EXPECT_EQ(UploadedBytes(), 0);
  EXPECT_EQ(DatasetCount(), 0);
}

TEST_F(ServerTest, AHeaderThatIsNotUtf8CreatesNoDataset) {
  v1::UploadDatasetRequest header;
  header.mutable_header()->set_file_name("t.csv");
  header.mutable_header()->mutable_read_options()->set_separator("\xA7");
  EXPECT_THAT(Send(&Datasets::UploadDataset, {header, Text{"data: 'abc'"}}),
              FailsWith(kInvalidArgument, "UTF-8"));
  EXPECT_EQ(DatasetCount(), 0);
}

TEST_F(ServerTest, StreamsFollowAJobFromTheQueueToItsLastRow) {
  auto claim = std::async(std::launch::async, [&] { return Claim(); });
  const Text job = Name(Submit());
  auto watch = std::async(std::launch::async, [&] { return Collect(&Jobs::WatchJob, job); });
  auto rows = std::async(std::launch::async, [&] {
    return Collect(&Jobs::StreamRows, Text{job.fields + " format: ROW_FORMAT_CSV"});
  });
  // A failed step must not leave the streams waiting.
  EXPECT_OK([&]() -> absl::Status {
    ASSIGN_OR_RETURN(const v1::Task training, claim.get());
    EXPECT_THAT(Write(training, v1::OBJECT_ROLE_WEIGHTS, "cut", 1),
                FailsWith(kDataLoss, "3 bytes"));
    RETURN_IF_ERROR(Succeed(training, std::string(5 << 20, 'w')));
    ASSIGN_OR_RETURN(const v1::Task shard, Claim());
    ASSIGN_OR_RETURN(const auto pieces, Read(shard, v1::OBJECT_ROLE_WEIGHTS));
    EXPECT_EQ(pieces.size(), 5);
    return Succeed(shard);
  }());
  EXPECT_OK(Call(&Jobs::CancelJob, job));
  EXPECT_EQ(Must(watch.get()).back().job().state(), v1::JOB_STATE_SUCCEEDED);
  EXPECT_EQ(Must(rows.get()).at(0).data(), "n\n0\n1\n2\n");
}

TEST_F(ServerTest, ACancelledJobEndsItsRowsWithTheReason) {
  const Text job = Name(Submit());
  ASSERT_OK(Call(&Jobs::CancelJob, job));
  EXPECT_THAT(Collect(&Jobs::StreamRows, job), FailsWith(kCancelled, "was cancelled"));
}

TEST_F(ServerTest, ADrainingServerIsAliveButNotReadyAndStillServes) {
  options_.health_listen = Address{.host = "127.0.0.1"};
  options_.drain = absl::Seconds(2);
  Restart();
  const auto probes = OpenChannel({.address = server_->health_address().ToString()}).value();
  const auto is_serving = [&](const std::string& service) {
    grpc::health::v1::HealthCheckRequest request;
    request.set_service(service);
    grpc::health::v1::HealthCheckResponse response;
    grpc::ClientContext context;
    const grpc::internal::RpcMethod check("/grpc.health.v1.Health/Check",
                                          grpc::internal::RpcMethod::NORMAL_RPC);
    EXPECT_OK(FromGrpc(
        grpc::internal::BlockingUnaryCall(probes.get(), check, &context, request, &response)));
    return response.status() == grpc::health::v1::HealthCheckResponse::SERVING;
  };
  EXPECT_TRUE(is_serving(""));
  const std::jthread shutdown([&] { server_.reset(); });
  Await([&] { return !is_serving(""); }, "the drain");
  EXPECT_TRUE(is_serving("liveness"));
  EXPECT_EQ(DatasetCount(), 0);
}

TEST_F(ServerTest, AShutdownTellsWatchersToComeBack) {
  grpc::ClientContext context;
  const auto reader = Jobs(channel_).WatchJob(&context, Name(Submit()));
  v1::WatchJobResponse response;
  ASSERT_TRUE(reader->Read(&response));
  server_.reset();
  EXPECT_FALSE(reader->Read(&response));
  EXPECT_THAT(FromGrpc(reader->Finish()), FailsWith(kUnavailable, "shutting down"));
}

TEST_F(ServerTest, MetricsShowCallsAndTheQueue) {
  Submit();
  EXPECT_THAT(Call(&Jobs::GetJob, {}), FailsWith(kInvalidArgument, "jobs/ID"));
  const std::string metrics = HttpGet(server_->metrics_address().ToString() + "/metrics");
  EXPECT_THAT(metrics, HasSubstr(R"(tabgen_rpcs_total{code="INVALID_ARGUMENT",method="GetJob"})"));
  EXPECT_THAT(metrics,
              HasSubstr(R"(tabgen_rpc_duration_seconds_count{code="OK",method="CreateJob"})"));
  EXPECT_THAT(metrics, HasSubstr(R"(tabgen_tasks{device="any",kind="train",state="queued"} 1)"));
}

TEST_F(ServerTest, ASecondServerNeedsItsOwnFolderAndPort) {
  EXPECT_EQ(std::filesystem::status(folder_.path() / "data").permissions(),
            std::filesystem::perms::owner_all);
  EXPECT_THAT(Server::Start(OptionsFor(folder_)), FailsWith(kFailedPrecondition, "--data-dir"));

  const TempFolder other;
  ServerOptions options = OptionsFor(other);
  options.listen = server_->address();
  EXPECT_THAT(Server::Start(options), FailsWith(kUnavailable, "--listen"));

  options = OptionsFor(other);
  options.metrics_listen = server_->metrics_address();
  EXPECT_NE(Must(Server::Start(options))->metrics_address().port, options.metrics_listen.port);
  options.metrics_port_may_move = false;
  EXPECT_THAT(Server::Start(options), FailsWith(kUnavailable, "--metrics-listen"));
}

}  // namespace
}  // namespace tabgen
