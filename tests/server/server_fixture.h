// A whole server in the test's process, with the test as its callers and its worker.
#pragma once

#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "core/channel.h"
#include "server/server.h"
#include "tabgen/v1/dataset_service.grpc.pb.h"
#include "tabgen/v1/job_service.grpc.pb.h"
#include "tabgen/v1/model_service.grpc.pb.h"
#include "tabgen/v1/report_service.grpc.pb.h"
#include "tabgen/v1/worker_service.grpc.pb.h"
#include "tests/server/queue_fixture.h"

namespace tabgen {

using Datasets = v1::DatasetService::Stub;
using Jobs = v1::JobService::Stub;
using Models = v1::ModelService::Stub;
using Reports = v1::ReportService::Stub;
using Workers = v1::WorkerService::Stub;

// Stands for whichever request a call takes.
struct Text {
  template <std::derived_from<google::protobuf::Message> Request>
  operator Request() const {  // NOLINT(google-explicit-constructor)
    return FromText<Request>(fields);
  }

  std::string fields;
};

inline Text Name(const std::string& name) { return {"name: '" + name + "'"}; }

// On free loopback ports, with no workers and with new storage.
ServerOptions OptionsFor(const TempFolder& folder);

class ServerTest : public testing::Test {
 protected:
  ServerTest() { Restart(); }

  // Replaces the server with one that has `options_`.
  absl::Status TryRestart();
  // Also connects to it, as a caller without credentials and as a worker.
  void Restart();
  // Restarts with one anonymous tenant. `settings` is empty, or a comma and more of its JSON.
  void AllowAnyone(const std::string& settings);
  // Makes the caller's later calls with these credentials.
  void Connect(ChannelOptions credentials);
  std::string WorkerToken() const { return FileContents(options_.data_dir / "worker.token"); }

  template <typename Stub, typename Request, typename Response>
  absl::StatusOr<Response> Call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                             Response*),
                                const std::type_identity_t<Request>& request) {
    grpc::ClientContext context;
    Response response;
    RETURN_IF_ERROR(FromGrpc((StubOf<Stub>().*method)(&context, request, &response)));
    return response;
  }

  template <typename Stub, typename Request, typename Response>
  absl::StatusOr<std::vector<Response>> Collect(
      std::unique_ptr<grpc::ClientReader<Response>> (Stub::*method)(grpc::ClientContext*,
                                                                    const Request&),
      const std::type_identity_t<Request>& request) {
    grpc::ClientContext context;
    const auto reader = (StubOf<Stub>().*method)(&context, request);
    std::vector<Response> responses;
    for (Response response; reader->Read(&response);) responses.push_back(response);
    RETURN_IF_ERROR(FromGrpc(reader->Finish()));
    return responses;
  }

  template <typename Stub, typename Request, typename Response>
  absl::StatusOr<Response> Send(
      std::unique_ptr<grpc::ClientWriter<Request>> (Stub::*method)(grpc::ClientContext*, Response*),
      const std::vector<std::type_identity_t<Request>>& requests) {
    grpc::ClientContext context;
    Response response;
    const auto writer = (StubOf<Stub>().*method)(&context, &response);
    for (const Request& request : requests) writer->Write(request);
    writer->WritesDone();
    RETURN_IF_ERROR(FromGrpc(writer->Finish()));
    return response;
  }

  // `header` is an UploadHeader's fields, other than the file's name, as text.
  absl::StatusOr<v1::Dataset> Upload(const std::string& header,
                                     const std::vector<std::string>& pieces);
  // Of the upload whose `request_id` is `r`.
  int64_t UploadedBytes();
  int DatasetCount() { return Must(Call(&Datasets::ListDatasets, {})).datasets_size(); }
  // Queues a job that trains `models/m` and samples three rows, and returns its name.
  std::string Submit();
  // Also does its work.
  v1::Job RunJob();

  absl::StatusOr<v1::Task> Claim();
  absl::StatusOr<std::vector<v1::ReadObjectResponse>> Read(const v1::Task& task,
                                                           v1::ObjectRole role);
  // The header claims that `missing` more bytes are to come.
  absl::Status Write(const v1::Task& task, v1::ObjectRole role, const std::string& data,
                     int64_t missing = 0);
  // Writes all of the task's outputs, and finishes with success.
  absl::Status Succeed(const v1::Task& task, const std::string& weights = "weights");

  const TempFolder folder_;
  ServerOptions options_ = OptionsFor(folder_);
  std::unique_ptr<Server> server_;
  std::shared_ptr<grpc::Channel> channel_;
  std::shared_ptr<grpc::Channel> worker_channel_;

 private:
  template <typename Stub>
  Stub StubOf() const {
    return Stub(std::is_same_v<Stub, Workers> ? worker_channel_ : channel_);
  }
};

}  // namespace tabgen
