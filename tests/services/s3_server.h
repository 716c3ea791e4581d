// A real S3 server, SeaweedFS, on loopback, for as long as a test needs it.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tests/e2e/process.h"

namespace tabgen {

// Has one bucket, `tabgen`. Puts its credentials into this process's environment, and keeps the AWS
// SDK from looking anywhere else. Throws if it cannot start. It dies with the thread that started
// it. Call ObjectStore::ShutDownS3 before the process ends.
class S3Server {
 public:
  // Creates `folder` for its files, and leaves it behind.
  explicit S3Server(std::filesystem::path folder);
  S3Server(const S3Server&) = delete;
  S3Server& operator=(const S3Server&) = delete;
  ~S3Server() { Crash(); }

  // For ObjectStore::Open.
  std::string Url(std::string_view prefix) const;

  void Crash();
  // Starts again after Crash, and returns when it answers.
  void Start();

  pid_t pid() const { return server_->pid(); }

 private:
  // One of the servers that SeaweedFS is made of.
  struct Part {
    std::string name;
    int port = 0;
    int grpc_port = 0;
  };

  const std::filesystem::path folder_;
  // The S3 gateway is the last.
  std::vector<Part> parts_;
  std::optional<Process> server_;
};

// The keys of the files in a store, which is a folder or an `s3://` URL.
std::vector<std::string> ListFiles(const std::string& url);

}  // namespace tabgen
