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

 private:
  explicit DataFolder(int lock_file) : lock_file_(lock_file) {}

  int lock_file_;
  std::string id_;
};

}  // namespace tabgen
