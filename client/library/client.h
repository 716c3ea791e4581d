// A C++ client of the tabgen service.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"

#include "client/library/input_file.h"
#include "tabgen/v1/dataset_service.pb.h"
#include "tabgen/v1/job_service.pb.h"
#include "tabgen/v1/model_service.pb.h"
#include "tabgen/v1/report_service.pb.h"

namespace tabgen {

struct ClientOptions {
  // The server, as HOST:PORT.
  std::string server = "127.0.0.1:50051";
  // How long to wait for a server that has never answered. It may be starting.
  std::chrono::milliseconds first_patience = std::chrono::seconds(3);
  // How long to wait for a server that has gone away.
  std::chrono::milliseconds outage_patience = std::chrono::minutes(5);
  // Called when a server that has answered goes away.
  std::function<void()> on_outage = [] {};
  // Ends the call in progress, and all later ones, with CANCELLED. Jobs are not affected.
  std::stop_token stop;
};

// Every call is repeated through an outage, and streams go on where they broke off. A call that
// runs out of patience fails with UNAVAILABLE. Names are resource names, such as `jobs/ID`, and
// lists are whole. Not thread-safe.
class Client {
 public:
  explicit Client(ClientOptions options);
  ~Client();

  absl::StatusOr<v1::Dataset> UploadDataset(InputFile& file, const v1::ReadOptions& options,
                                            absl::FunctionRef<void(int64_t bytes)> on_sent);
  absl::StatusOr<v1::Dataset> GetDataset(const std::string& name);
  absl::StatusOr<std::vector<v1::Dataset>> ListDatasets();
  absl::Status DeleteDataset(const std::string& name);

  absl::StatusOr<v1::Job> CreateJob(const v1::JobSpec& spec);
  absl::StatusOr<v1::Job> GetJob(const std::string& name);
  absl::StatusOr<std::vector<v1::Job>> ListJobs();
  absl::StatusOr<v1::Job> CancelJob(const std::string& name);
  absl::Status DeleteJob(const std::string& name);

  // Follows a job until it ends or `on_change` returns false, and returns it as last seen. A job
  // that failed or was cancelled gives its error instead. No validation is delivered twice.
  absl::StatusOr<v1::Job> WatchJob(const std::string& name,
                                   absl::FunctionRef<bool(const v1::WatchJobResponse&)> on_change);

  // Delivers each row once, in order. An error from `on_rows` ends the stream, and is returned.
  absl::Status StreamRows(v1::StreamRowsRequest request,
                          absl::FunctionRef<absl::Status(const v1::StreamRowsResponse&)> on_rows);

  absl::StatusOr<v1::Model> GetModel(const std::string& name);
  absl::StatusOr<std::vector<v1::Model>> ListModels();
  absl::Status DeleteModel(const std::string& name);

  absl::StatusOr<v1::Report> GetReport(const std::string& name);
  absl::StatusOr<std::vector<v1::Dependency>> ListDependencies(const std::string& report);

 private:
  // Keeps gRPC's headers out of callers.
  class Connection;

  std::unique_ptr<Connection> connection_;
};

}  // namespace tabgen
