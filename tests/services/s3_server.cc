#include "tests/services/s3_server.h"

#include <cstdlib>
#include <random>

#include "absl/strings/str_cat.h"
#include "arrow/filesystem/filesystem.h"
#include "arrow/result.h"

#include "tests/services/host.h"

namespace tabgen {
namespace {

template <typename T>
T OrThrow(arrow::Result<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().ToString());
  return *std::move(result);
}

}  // namespace

S3Server::S3Server(std::filesystem::path folder) : folder_(std::move(folder)) {
  create_directories(folder_);
  static const std::string secret = absl::StrCat("secret", std::random_device()());
  setenv("AWS_EC2_METADATA_DISABLED", "true", /*replace=*/1);
  setenv("AWS_ACCESS_KEY_ID", "tabgen", /*replace=*/1);
  setenv("AWS_SECRET_ACCESS_KEY", secret.c_str(), /*replace=*/1);
  unsetenv("AWS_SESSION_TOKEN");
  for (const char* name : {"master", "volume", "filer", "s3"}) {
    parts_.push_back({.name = name, .port = UnusedPort(), .grpc_port = UnusedPort()});
  }
  Start();
  const auto files = OrThrow(arrow::fs::FileSystemFromUri(Url("") + "&allow_bucket_creation=true"));
  Await([&] { return files->CreateDir("tabgen").ok(); }, "the bucket");
}

std::string S3Server::Url(std::string_view prefix) const {
  return absl::StrCat(
      "s3://tabgen/", prefix,
      "?region=us-east-1&scheme=http&endpoint_override=127.0.0.1:", parts_.back().port);
}

void S3Server::Crash() {
  server_.reset();
  // No flag moves these.
  for (const Part& part : parts_) {
    std::error_code ignored;
    std::filesystem::remove(
        absl::StrCat("/tmp/seaweedfs-", part.name, "-grpc-", part.grpc_port, ".sock"), ignored);
  }
}

void S3Server::Start() {
  const std::string folder = folder_;
  Arguments command = {ToolPath("weed"),
                       "-logtostderr",
                       "server",
                       "-dir=" + folder,
                       "-ip=127.0.0.1",
                       "-ip.bind=127.0.0.1",
                       "-master.telemetry=false",
                       "-master.peers=none",
                       "-master.electionTimeout=500ms",
                       "-master.volumeSizeLimitMB=1024",
                       "-volume.max=100",
                       "-volume.minFreeSpace=1MiB",
                       "-filer.localSocket=" + folder + "/filer.sock",
                       "-s3",
                       "-s3.iam=false",
                       "-s3.port.iceberg=0",
                       "-s3.localSocket=" + folder + "/s3.sock"};
  for (const Part& part : parts_) {
    command.push_back(absl::StrCat("-", part.name, ".port=", part.port));
    command.push_back(absl::StrCat("-", part.name, ".port.grpc=", part.grpc_port));
  }
  server_.emplace(command);
  server_->AwaitLog("Start Seaweed S3 API Server");
}

std::vector<std::string> ListFiles(const std::string& url) {
  arrow::fs::FileSelector all;
  all.recursive = all.allow_not_found = true;
  const auto files = OrThrow(arrow::fs::FileSystemFromUriOrPath(url, &all.base_dir));
  std::vector<std::string> keys;
  for (const arrow::fs::FileInfo& info : OrThrow(files->GetFileInfo(all))) {
    if (info.IsFile()) keys.push_back(info.path().substr(all.base_dir.size() + 1));
  }
  return keys;
}

}  // namespace tabgen
