// What a command puts on the server for its own use.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "client/cli/session.h"

namespace tabgen {

// Deletes the datasets and the job that it made when it goes, also after a failure or Ctrl-C.
class Scratch {
 public:
  explicit Scratch(Session& session) : session_(session) {}
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  // Makes a dataset of a local file, of `-` for standard input, or of a file in a bucket. Returns
  // its name.
  absl::StatusOr<std::string> Upload(const std::string& path, const v1::ReadOptions& options);

  absl::StatusOr<v1::Job> CreateJob(const v1::JobSpec& spec);

  // Leaves all of them on the server.
  void Keep();

 private:
  absl::StatusOr<v1::Dataset> UploadLocal(const std::string& path, const v1::ReadOptions& options);

  Session& session_;
  std::vector<std::string> datasets_;
  std::string job_;
};

}  // namespace tabgen
