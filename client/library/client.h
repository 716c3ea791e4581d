// A C++ client of the tabgen service.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"

#include "client/library/input_file.h"
#include "core/channel_options.h"
#include "tabgen/v1/dataset_service.pb.h"
#include "tabgen/v1/job_service.pb.h"
#include "tabgen/v1/model_service.pb.h"
#include "tabgen/v1/report_service.pb.h"

namespace tabgen {

inline constexpr const char* kDefaultServer = "127.0.0.1:50051";

struct ClientOptions {
  // The server's address, and the credentials to show it.
  ChannelOptions channel = {.address = kDefaultServer};
  // How long to wait for a server that has never answered. It may be starting.
  std::chrono::milliseconds first_patience = std::chrono::seconds(3);
  // How long to wait for a server that has gone away, or whose queue is full.
  std::chrono::milliseconds outage_patience = std::chrono::minutes(5);
  // Called when a server that has answered goes away.
  std::function<void()> on_outage = [] {};
  // Called when the server asks for a call to be repeated later, because its queue is full.
  std::function<void()> on_busy = [] {};
  // Ends the call in progress, and all later ones, with CANCELLED. Jobs are not affected.
  std::stop_token stop;
};

// Every call is repeated through an outage, and streams go on where they broke off. A call that
// runs out of patience fails with UNAVAILABLE. Names are resource names, such as `jobs/ID`, and
// lists are whole. Not thread-safe.
class Client {
 public:
  // Connects on first use. Every call fails if the credentials cannot be used.
  explicit Client(ClientOptions options);
  ~Client();

  absl::StatusOr<v1::Dataset> UploadDataset(InputFile& file, const v1::ReadOptions& options,
                                            absl::FunctionRef<void(int64_t bytes)> on_sent);
  // Has the server copy `s3://BUCKET/KEY`.
  absl::StatusOr<v1::Dataset> ImportDataset(const std::string& source,
                                            const v1::ReadOptions& options);
  absl::StatusOr<v1::Dataset> GetDataset(const std::string& name);
  absl::StatusOr<std::vector<v1::Dataset>> ListDatasets();
  absl::Status DeleteDataset(const std::string& name);

  absl::StatusOr<v1::Job> CreateJob(const v1::JobSpec& spec, const v1::Scheduling& scheduling = {});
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

  // Has the server write a job's rows to `s3://BUCKET/KEY`.
  absl::Status ExportRows(const std::string& job, const std::string& destination,
                          absl::FunctionRef<void(int64_t rows)> on_written);
  // Fails if ExportRows would refuse `destination`.
  absl::Status CheckDestination(const std::string& destination);

  absl::StatusOr<v1::Model> GetModel(const std::string& name);
  absl::StatusOr<std::vector<v1::Model>> ListModels();
  absl::Status DeleteModel(const std::string& name);

  // Saves a model as a new folder, which appears whole or not at all, and which only its owner can
  // enter: a model is as sensitive as its data.
  absl::Status ExportModel(const std::string& name, const std::filesystem::path& folder);
  absl::StatusOr<v1::Model> ImportModel(const std::filesystem::path& folder,
                                        const std::string& name);

  absl::StatusOr<v1::Report> GetReport(const std::string& name);
  absl::StatusOr<std::vector<v1::Dependency>> ListDependencies(const std::string& report);
  // A report's evaluation, as one self-contained HTML page.
  absl::StatusOr<std::string> GetPage(const std::string& report);

 private:
  // Keeps gRPC's headers out of callers.
  class Connection;

  std::unique_ptr<Connection> connection_;
};

}  // namespace tabgen
