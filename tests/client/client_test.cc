#include "client/library/client.h"

#include <string>
#include <vector>

#include "grpcpp/server_builder.h"

#include "tabgen/v1/dataset_service.grpc.pb.h"
#include "tabgen/v1/job_service.grpc.pb.h"
#include "tests/status_testing.h"
#include "tests/temp_folder.h"

namespace tabgen {
namespace {

grpc::Status Outage() { return {grpc::UNAVAILABLE, "restarting"}; }

// Breaks every upload after one piece of the file.
class FlakyDatasets final : public v1::DatasetService::Service {
 public:
  grpc::Status UploadDataset(grpc::ServerContext* /*context*/,
                             grpc::ServerReader<v1::UploadDatasetRequest>* reader,
                             v1::UploadDatasetResponse* /*response*/) override {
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
};

// Breaks every stream after one message, and has a job that is cancelled after three.
class FlakyJobs final : public v1::JobService::Service {
 public:
  grpc::Status StreamRows(grpc::ServerContext* /*context*/, const v1::StreamRowsRequest* request,
                          grpc::ServerWriter<v1::StreamRowsResponse>* writer) override {
    v1::StreamRowsResponse rows;
    rows.set_row_offset(request->row_offset());
    rows.set_row_count(10);
    writer->Write(rows);
    ++messages_;
    return grpc::Status::CANCELLED;
  }

  grpc::Status WatchJob(grpc::ServerContext* /*context*/, const v1::WatchJobRequest* /*request*/,
                        grpc::ServerWriter<v1::WatchJobResponse>* writer) override {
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

  grpc::Status ListJobs(grpc::ServerContext* /*context*/, const v1::ListJobsRequest* request,
                        v1::ListJobsResponse* response) override {
    response->add_jobs();
    if (request->page_token().size() < 2)
      response->set_next_page_token(request->page_token() + "x");
    return grpc::Status::OK;
  }

 private:
  v1::Job Job() const {
    v1::Job job;
    job.set_state(messages_ < 3 ? v1::JOB_STATE_RUNNING : v1::JOB_STATE_CANCELLED);
    job.mutable_failure()->set_code(grpc::CANCELLED);
    job.mutable_failure()->set_message("by its owner");
    return job;
  }

  int messages_ = 0;
};

class ClientTest : public testing::Test {
 protected:
  FlakyDatasets datasets;
  FlakyJobs jobs;
  int port = 0;
  const std::unique_ptr<grpc::Server> server =
      grpc::ServerBuilder()
          .AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port)
          .RegisterService(&datasets)
          .RegisterService(&jobs)
          .BuildAndStart();
  Client client{{.server = "127.0.0.1:" + std::to_string(port)}};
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

TEST_F(ClientTest, JoinsPages) { EXPECT_EQ(client.ListJobs().value().size(), 3); }

}  // namespace
}  // namespace tabgen
