#include "client/library/client.h"

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "absl/crc/crc32c.h"
#include "grpcpp/server_builder.h"

#include "tabgen/v1/dataset_service.grpc.pb.h"
#include "tabgen/v1/job_service.grpc.pb.h"
#include "tabgen/v1/model_service.grpc.pb.h"
#include "tests/status_testing.h"
#include "tests/temp_folder.h"

namespace tabgen {
namespace {

grpc::Status Outage() { return {grpc::UNAVAILABLE, "restarting"}; }

grpc::Status Busy(grpc::ServerContext& context) {
  context.AddTrailingMetadata("grpc-retry-pushback-ms", "1");
  return {grpc::RESOURCE_EXHAUSTED, "come back later"};
}

// Is busy at first, and then breaks every upload after one piece of the file.
class FlakyDatasets final : public v1::DatasetService::Service {
 public:
  grpc::Status UploadDataset(grpc::ServerContext* context,
                             grpc::ServerReader<v1::UploadDatasetRequest>* reader,
                             v1::UploadDatasetResponse* /*response*/) override {
    if (std::exchange(is_busy_, false)) return Busy(*context);
    v1::UploadDatasetRequest message;
    reader->Read(&message);
    EXPECT_EQ(message.header().offset(), kept.size());
    if (!reader->Read(&message)) return grpc::Status::OK;
    kept += message.data();
    return Outage();
  }

  grpc::Status GetUpload(grpc::ServerContext* /*context*/, const v1::GetUploadRequest* /*request*/,
                         v1::GetUploadResponse* response) override {
    response->set_offset(std::ssize(kept));
    return grpc::Status::OK;
  }

  std::string kept;

 private:
  bool is_busy_ = true;
};

// Is busy at first, breaks every stream after one message, and has a job that is cancelled after
// three.
class FlakyJobs final : public v1::JobService::Service {
 public:
  grpc::Status StreamRows(grpc::ServerContext* context, const v1::StreamRowsRequest* request,
                          grpc::ServerWriter<v1::StreamRowsResponse>* writer) override {
    if (std::exchange(is_busy_, false)) return Busy(*context);
    v1::StreamRowsResponse rows;
    rows.set_row_offset(request->row_offset());
    rows.set_row_count(10);
    writer->Write(rows);
    ++messages_;
    return grpc::Status::CANCELLED;
  }

  grpc::Status WatchJob(grpc::ServerContext* context, const v1::WatchJobRequest* /*request*/,
                        grpc::ServerWriter<v1::WatchJobResponse>* writer) override {
    if (std::exchange(is_busy_, false)) return Busy(*context);
    v1::WatchJobResponse change;
    ++messages_;
    *change.mutable_job() = Job();
    for (int step = 0; step < messages_; ++step) change.add_validations()->set_step(step);
    writer->Write(change);
    return Outage();
  }

  grpc::Status GetJob(grpc::ServerContext* /*context*/, const v1::GetJobRequest* /*request*/,
                      v1::GetJobResponse* response) override {
    *response->mutable_job() = Job();
    return grpc::Status::OK;
  }

  // The queue is full at first, and a job of priority 1 is over a quota.
  grpc::Status CreateJob(grpc::ServerContext* context, const v1::CreateJobRequest* request,
                         v1::CreateJobResponse* /*response*/) override {
    request_ids.push_back(request->request_id());
    if (request->scheduling().priority() == 1) return {grpc::RESOURCE_EXHAUSTED, "over quota"};
    return request_ids.size() > 2 ? grpc::Status::OK : Busy(*context);
  }

  grpc::Status ListJobs(grpc::ServerContext* /*context*/, const v1::ListJobsRequest* request,
                        v1::ListJobsResponse* response) override {
    response->add_jobs();
    if (request->page_token().size() < 2)
      response->set_next_page_token(request->page_token() + "x");
    return grpc::Status::OK;
  }

  std::vector<std::string> request_ids;

 private:
  v1::Job Job() const {
    v1::Job job;
    job.set_state(messages_ < 3 ? v1::JOB_STATE_RUNNING : v1::JOB_STATE_CANCELLED);
    job.mutable_failure()->set_code(grpc::CANCELLED);
    job.mutable_failure()->set_message("by its owner");
    return job;
  }

  int messages_ = 0;
  bool is_busy_ = true;
};

// Breaks the first export after its manifest.
class FlakyModels final : public v1::ModelService::Service {
 public:
  grpc::Status ExportModel(grpc::ServerContext* /*context*/,
                           const v1::ExportModelRequest* /*request*/,
                           grpc::ServerWriter<v1::ExportModelResponse>* writer) override {
    v1::ExportModelResponse piece;
    Describe("{}", *piece.mutable_package()->mutable_manifest());
    Describe("weights", *piece.mutable_package()->mutable_weights());
    piece.set_data("{}");
    writer->Write(piece);
    if (!std::exchange(has_broken_, true)) return Outage();
    piece.clear_package();
    piece.set_data(weights);
    writer->Write(piece);
    return grpc::Status::OK;
  }

  std::string weights = "weights";

 private:
  static void Describe(std::string_view file, v1::FileDigest& digest) {
    digest.set_size_bytes(std::ssize(file));
    digest.set_crc32c(static_cast<uint32_t>(absl::ComputeCrc32c(file)));
  }

  bool has_broken_ = false;
};

class ClientTest : public testing::Test {
 protected:
  FlakyDatasets datasets;
  FlakyJobs jobs;
  FlakyModels models;
  int port = 0;
  const std::unique_ptr<grpc::Server> server =
      grpc::ServerBuilder()
          .AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port)
          .RegisterService(&datasets)
          .RegisterService(&jobs)
          .RegisterService(&models)
          .BuildAndStart();
  Client client{{.channel = {.address = "127.0.0.1:" + std::to_string(port)}}};
};

TEST_F(ClientTest, ResumesAnUpload) {
  std::string contents;
  for (int i = 0; contents.size() < 2'500'000; ++i) contents += std::to_string(i);
  const TempFolder folder;
  ASSERT_OK_AND_ASSIGN(InputFile file, InputFile::Open(folder.Write("table.csv", contents)));
  EXPECT_OK(client.UploadDataset(file, {}, [](int64_t) {}));
  EXPECT_TRUE(datasets.kept == contents);
}

TEST_F(ClientTest, ResumesRowsUntilTheJobItselfFails) {
  std::vector<int64_t> offsets;
  const absl::Status status = client.StreamRows({}, [&](const v1::StreamRowsResponse& rows) {
    offsets.push_back(rows.row_offset());
    return absl::OkStatus();
  });
  EXPECT_EQ(status, absl::CancelledError("by its owner"));
  EXPECT_THAT(offsets, testing::ElementsAre(0, 10, 20));
}

TEST_F(ClientTest, DeliversEachValidationOnce) {
  std::vector<int64_t> steps;
  const auto job = client.WatchJob("jobs/a", [&](const v1::WatchJobResponse& change) {
    for (const v1::Validation& validation : change.validations())
      steps.push_back(validation.step());
    return true;
  });
  EXPECT_EQ(job.status(), absl::CancelledError("by its owner"));
  EXPECT_THAT(steps, testing::ElementsAre(0, 1, 2));
}

TEST_F(ClientTest, WaitsForAFullQueueButNotForAQuota) {
  EXPECT_OK(client.CreateJob({}));
  const std::string id = jobs.request_ids.front();
  EXPECT_THAT(jobs.request_ids, testing::ElementsAre(id, id, id));
  v1::Scheduling scheduling;
  scheduling.set_priority(1);
  EXPECT_EQ(client.CreateJob({}, scheduling).status(), absl::ResourceExhaustedError("over quota"));
  EXPECT_EQ(jobs.request_ids.size(), 4);
}

TEST_F(ClientTest, ExportsAModelWholeOrNotAtAll) {
  namespace fs = std::filesystem;
  using enum absl::StatusCode;
  const TempFolder folder;
  const fs::path saved = folder.path() / "saved";
  ASSERT_OK(client.ExportModel("models/a", saved / ""));
  EXPECT_EQ(FileContents(saved / "manifest.json"), "{}");
  EXPECT_EQ(FileContents(saved / "model.safetensors"), "weights");
  EXPECT_EQ(fs::status(saved).permissions(), fs::perms::owner_all);
  EXPECT_THAT(client.ExportModel("models/a", saved), FailsWith(kAlreadyExists, "new folder"));

  models.weights = "weighty";
  EXPECT_THAT(client.ExportModel("models/a", folder.path() / "b"), FailsWith(kDataLoss, "damaged"));
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
  folder.Write("saved/model.safetensors", "weighty");
  EXPECT_THAT(client.ImportModel(saved, "models/b"), FailsWith(kDataLoss, "model.safetensors"));
}

TEST_F(ClientTest, JoinsPages) { EXPECT_EQ(client.ListJobs().value().size(), 3); }

}  // namespace
}  // namespace tabgen
