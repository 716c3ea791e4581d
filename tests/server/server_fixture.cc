#include "tests/server/server_fixture.h"

namespace tabgen {

ServerOptions OptionsFor(const TempFolder& folder) {
  return {.data_dir = folder.path() / "data",
          .storage = NewStorage(folder),
          .listen = {.host = "127.0.0.1"},
          .metrics_listen = {.host = "127.0.0.1"},
          .workers = 0,
          .lease = absl::Minutes(5)};
}

absl::Status ServerTest::TryRestart() {
  // A shutdown would wait for connections that nobody is reading.
  channel_ = worker_channel_ = nullptr;
  server_.reset();
  ASSIGN_OR_RETURN(server_, Server::Start(options_));
  return absl::OkStatus();
}

void ServerTest::Restart() {
  if (const absl::Status status = TryRestart(); !status.ok()) throw absl::BadStatusOrAccess(status);
  Connect({.token = WorkerToken()});
  worker_channel_ = channel_;
  Connect({});
}

void ServerTest::AllowAnyone(const std::string& settings) {
  options_.access_file = folder_.Write(
      "access.json", R"({"tenants": [{"name": "default", "anonymous": true)" + settings + "}]}");
  Restart();
}

void ServerTest::Connect(ChannelOptions credentials) {
  credentials.address = server_->address().ToString();
  channel_ = Must(OpenChannel(credentials));
}

absl::StatusOr<v1::Dataset> ServerTest::Upload(const std::string& header,
                                               const std::vector<std::string>& pieces) {
  std::vector requests = {
      FromText<v1::UploadDatasetRequest>("header { file_name: 't.csv' " + header + " }")};
  for (const std::string& piece : pieces) requests.emplace_back().set_data(piece);
  ASSIGN_OR_RETURN(const auto response, Send(&Datasets::UploadDataset, requests));
  return response.dataset();
}

int64_t ServerTest::UploadedBytes() {
  return Must(Call(&Datasets::GetUpload, Text{"request_id: 'r'"})).offset();
}

std::string ServerTest::Submit() {
  const Text request = {"spec { sample {} train { model: 'models/m' dataset: '" +
                        Must(Upload("", {"n\n1\n"})).name() + "' } }"};
  return Must(Call(&Jobs::CreateJob, request)).job().name();
}

v1::Job ServerTest::RunJob() {
  const std::string job = Submit();
  EXPECT_OK(Succeed(Must(Claim())));
  EXPECT_OK(Succeed(Must(Claim())));
  return Must(Call(&Jobs::GetJob, Name(job))).job();
}

absl::StatusOr<v1::Task> ServerTest::Claim() {
  const Text request = {
      "worker_id: 'w' kinds: [TASK_KIND_TRAIN, TASK_KIND_SAMPLE] wait { seconds: 60 }"};
  ASSIGN_OR_RETURN(const auto response, Call(&Workers::ClaimTask, request));
  return response.task();
}

absl::StatusOr<std::vector<v1::ReadObjectResponse>> ServerTest::Read(const v1::Task& task,
                                                                     v1::ObjectRole role) {
  v1::ReadObjectRequest request;
  *request.mutable_lease() = task.lease();
  request.set_role(role);
  return Collect(&Workers::ReadObject, request);
}

absl::Status ServerTest::Write(const v1::Task& task, v1::ObjectRole role, const std::string& data,
                               int64_t missing) {
  v1::WriteObjectRequest request;
  *request.mutable_lease() = task.lease();
  request.set_role(role);
  request.set_size_bytes(std::ssize(data) + missing);
  request.set_data(data);
  return Send(&Workers::WriteObject, {request}).status();
}

absl::Status ServerTest::Succeed(const v1::Task& task, const std::string& weights) {
  if (task.has_sample()) {
    RETURN_IF_ERROR(Call(&Workers::CommitRows, NumberedRows(task, 0, 3)).status());
  } else {
    RETURN_IF_ERROR(Write(task, v1::OBJECT_ROLE_REPORT, ""));
    RETURN_IF_ERROR(Write(task, v1::OBJECT_ROLE_MANIFEST, "manifest"));
    RETURN_IF_ERROR(Write(task, v1::OBJECT_ROLE_WEIGHTS, weights));
  }
  auto request =
      FromText<v1::FinishTaskRequest>("success { model { row_count: 3 shard_rows: 8 } }");
  *request.mutable_lease() = task.lease();
  return Call(&Workers::FinishTask, request).status();
}

}  // namespace tabgen
