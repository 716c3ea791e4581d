// A server's hold on its data folder.
#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "absl/status/statusor.h"

namespace tabgen {

// Keeps other servers out of the folder until it is destroyed or the process dies. So whoever holds
// it knows that the workers of the folder's earlier servers are dead.
class DataFolder {
 public:
  // Creates the folder if need be. FAILED_PRECONDITION if another server holds it.
  static absl::StatusOr<std::unique_ptr<DataFolder>> Lock(const std::filesystem::path& path);

  DataFolder(const DataFolder&) = delete;
  DataFolder& operator=(const DataFolder&) = delete;
  ~DataFolder();

  // Random, and the same for every server that has run on this folder.
  const std::string& id() const { return id_; }

  // Admits workers. Only the folder's owner can read the file.
  const std::string& worker_token() const { return worker_token_; }
  std::filesystem::path worker_token_file() const { return path_ / "worker.token"; }

 private:
  DataFolder(std::filesystem::path path, int lock_file);

  std::filesystem::path path_;
  int lock_file_;
  std::string id_;
  std::string worker_token_;
};

}  // namespace tabgen
