// The whole server, over gRPC, with the test as its worker.
#include "server/server.h"

#include <future>

#include "absl/crc/crc32c.h"
#include "absl/strings/str_cat.h"
#include "curl/curl.h"

#include "core/channel.h"
#include "tabgen/v1/dataset_service.grpc.pb.h"
#include "tabgen/v1/job_service.grpc.pb.h"
#include "tabgen/v1/worker_service.grpc.pb.h"
#include "tests/server/queue_fixture.h"

namespace tabgen {
namespace {

using enum absl::StatusCode;
using testing::HasSubstr;
using Datasets = v1::DatasetService::Stub;
using Jobs = v1::JobService::Stub;
using Workers = v1::WorkerService::Stub;

ServerOptions OptionsFor(const TempFolder& folder) {
  return {.data_dir = folder.path() / "data",
          .listen = {.host = "127.0.0.1"},
          .metrics_listen = {.host = "127.0.0.1"},
          .workers = 0,
          .lease = absl::Minutes(5)};
}

std::string HttpGet(const std::string& url) {
  std::string body;
  const std::unique_ptr<CURL, void (*)(CURL*)> curl(curl_easy_init(), curl_easy_cleanup);
  curl_easy_setopt(curl.get(), CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl.get(), CURLOPT_NOPROXY, "*");
  curl_easy_setopt(curl.get(), CURLOPT_WRITEDATA, &body);
  curl_easy_setopt(
      curl.get(), CURLOPT_WRITEFUNCTION, +[](char* data, size_t /*one*/, size_t size, void* out) {
        static_cast<std::string*>(out)->append(data, size);
        return size;
      });
  EXPECT_EQ(curl_easy_perform(curl.get()), CURLE_OK);
  return body;
}

class ServerTest : public testing::Test {
 protected:
  template <typename Stub, typename Request, typename Response>
  absl::StatusOr<Response> Call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                             Response*),
                                const std::type_identity_t<Request>& request) {
    grpc::ClientContext context;
    Response response;
    RETURN_IF_ERROR(FromGrpc((Stub(ChannelFor<Stub>()).*method)(&context, request, &response)));
    return response;
  }

  template <typename Stub, typename Request, typename Response>
  absl::StatusOr<std::vector<Response>> Collect(
      std::unique_ptr<grpc::ClientReader<Response>> (Stub::*method)(grpc::ClientContext*,
                                                                    const Request&),
      const std::type_identity_t<Request>& request) {
    grpc::ClientContext context;
    const auto reader = (Stub(ChannelFor<Stub>()).*method)(&context, request);
    std::vector<Response> responses;
    for (Response response; reader->Read(&response);) responses.push_back(response);
    RETURN_IF_ERROR(FromGrpc(reader->Finish()));
    return responses;
  }

  // `header` is an UploadHeader's fields, other than the file's name, as text.
  absl::StatusOr<v1::Dataset> Upload(const std::string& header,
                                     const std::vector<std::string>& pieces) {
    grpc::ClientContext context;
    v1::UploadDatasetResponse response;
    const auto writer = Datasets(channel_).UploadDataset(&context, &response);
    v1::UploadDatasetRequest request;
    *request.mutable_header() = FromText<v1::UploadHeader>("file_name: 't.csv' " + header);
    writer->Write(request);
    request.clear_header();
    for (const std::string& piece : pieces) {
      request.set_data(piece);
      writer->Write(request);
    }
    writer->WritesDone();
    RETURN_IF_ERROR(FromGrpc(writer->Finish()));
    return response.dataset();
  }

  int64_t UploadedBytes() {
    return Must(Call(&Datasets::GetUpload, FromText<v1::GetUploadRequest>("request_id: 'r'")))
        .offset();
  }

  int DatasetCount() { return Must(Call(&Datasets::ListDatasets, {})).datasets_size(); }

  // Returns the text that names the job in a request.
  std::string Submit() {
    const auto request = FromText<v1::CreateJobRequest>(absl::StrCat(
        "spec { sample {} train { dataset: '", Must(Upload("", {"n\n1\n"})).name(), "' } }"));
    return absl::StrCat("name: '", Must(Call(&Jobs::CreateJob, request)).job().name(), "'");
  }

  absl::StatusOr<v1::Task> Claim() {
    ASSIGN_OR_RETURN(
        const auto response,
        Call(
            &Workers::ClaimTask,
            FromText<v1::ClaimTaskRequest>(
                "worker_id: 'w' kinds: [TASK_KIND_TRAIN, TASK_KIND_SAMPLE] wait { seconds: 60 }")));
    return response.task();
  }

  absl::Status Write(const v1::Task& task, v1::ObjectRole role, const std::string& data,
                     int64_t size) {
    grpc::ClientContext context;
    v1::WriteObjectResponse response;
    const auto writer = Workers(worker_channel_).WriteObject(&context, &response);
    v1::WriteObjectRequest request;
    *request.mutable_lease() = task.lease();
    request.set_role(role);
    request.set_size_bytes(size);
    request.set_data(data);
    writer->WriteLast(request, {});
    return FromGrpc(writer->Finish());
  }

  absl::Status Succeed(const v1::Task& task) {
    auto request =
        FromText<v1::FinishTaskRequest>("success { model { row_count: 3 shard_rows: 8 } }");
    *request.mutable_lease() = task.lease();
    return Call(&Workers::FinishTask, request).status();
  }

  template <typename Stub>
  std::shared_ptr<grpc::Channel> ChannelFor() const {
    return std::is_same_v<Stub, Workers> ? worker_channel_ : channel_;
  }

  TempFolder folder_;
  std::unique_ptr<Server> server_ = Must(Server::Start(OptionsFor(folder_)));
  std::shared_ptr<grpc::Channel> channel_ = OpenChannel(server_->address().ToString());
  std::shared_ptr<grpc::Channel> worker_channel_ = Must(
      OpenChannel(ChannelOptions{.address = server_->address().ToString(),
                                 .token = FileContents(folder_.path() / "data/worker.token")}));
};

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
  server_.reset();
  server_ = Must(Server::Start(OptionsFor(folder_)));
  channel_ = OpenChannel(server_->address().ToString());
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

TEST_F(ServerTest, StreamsFollowAJobFromTheQueueToItsLastRow) {
  auto claim = std::async(std::launch::async, [&] { return Claim(); });
  const std::string job = Submit();
  auto watch = std::async(std::launch::async, [&] {
    return Collect(&Jobs::WatchJob, FromText<v1::WatchJobRequest>(job));
  });
  auto rows = std::async(std::launch::async, [&] {
    return Collect(&Jobs::StreamRows,
                   FromText<v1::StreamRowsRequest>(job + " format: ROW_FORMAT_CSV"));
  });

  // A failed step must not leave the streams waiting.
  EXPECT_OK([&]() -> absl::Status {
    ASSIGN_OR_RETURN(const v1::Task training, claim.get());
    EXPECT_THAT(Write(training, v1::OBJECT_ROLE_WEIGHTS, "cut", 4),
                FailsWith(kDataLoss, "3 bytes"));
    RETURN_IF_ERROR(Write(training, v1::OBJECT_ROLE_REPORT, "", 0));
    RETURN_IF_ERROR(Write(training, v1::OBJECT_ROLE_MANIFEST, "m", 1));
    RETURN_IF_ERROR(Write(training, v1::OBJECT_ROLE_WEIGHTS, std::string(5 << 20, 'w'), 5 << 20));
    RETURN_IF_ERROR(Succeed(training));
    ASSIGN_OR_RETURN(const v1::Task shard, Claim());
    v1::ReadObjectRequest read;
    *read.mutable_lease() = shard.lease();
    read.set_role(v1::OBJECT_ROLE_WEIGHTS);
    ASSIGN_OR_RETURN(const auto pieces, Collect(&Workers::ReadObject, read));
    EXPECT_EQ(pieces.size(), 5);
    RETURN_IF_ERROR(Call(&Workers::CommitRows, NumberedRows(shard, 0, 3)).status());
    return Succeed(shard);
  }());
  EXPECT_OK(Call(&Jobs::CancelJob, FromText<v1::CancelJobRequest>(job)));

  EXPECT_EQ(Must(watch.get()).back().job().state(), v1::JOB_STATE_SUCCEEDED);
  EXPECT_EQ(Must(rows.get()).at(0).data(), "n\n0\n1\n2\n");
}

TEST_F(ServerTest, ACancelledJobEndsItsRowsWithTheReason) {
  const std::string job = Submit();
  ASSERT_OK(Call(&Jobs::CancelJob, FromText<v1::CancelJobRequest>(job)));
  EXPECT_THAT(Collect(&Jobs::StreamRows, FromText<v1::StreamRowsRequest>(job)),
              FailsWith(kCancelled, "was cancelled"));
}

TEST_F(ServerTest, AShutdownTellsWatchersToComeBack) {
  grpc::ClientContext context;
  const auto reader = Jobs(channel_).WatchJob(&context, FromText<v1::WatchJobRequest>(Submit()));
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
