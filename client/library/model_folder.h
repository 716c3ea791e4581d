// An exported model on disk: a folder with package.json, manifest.json and model.safetensors.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

#include "client/library/input_file.h"
#include "core/atomic_file.h"
#include "tabgen/v1/model_service.pb.h"

namespace tabgen {

struct ModelFolder {
  v1::ModelPackage package;
  // In the order in which their bytes are sent.
  std::vector<InputFile> files;
};

// DATA_LOSS if a file is not the one that the package describes.
absl::StatusOr<ModelFolder> OpenModelFolder(const std::filesystem::path& folder);

// Fills a temporary folder, which Commit checks and renames. Without a Commit it is removed.
class ModelFolderWriter {
 public:
  explicit ModelFolderWriter(const std::filesystem::path& folder);
  ModelFolderWriter(const ModelFolderWriter&) = delete;
  ModelFolderWriter& operator=(const ModelFolderWriter&) = delete;
  ~ModelFolderWriter();

  // Refuses a folder that holds files already.
  absl::Status Start(const v1::ModelPackage& package);
  // Takes the next bytes of the manifest, and then those of the weights.
  absl::Status Append(std::string_view bytes);
  absl::Status Commit();

 private:
  std::filesystem::path folder_;
  std::filesystem::path temporary_;
  std::vector<AtomicFile> files_;
  int64_t manifest_bytes_left_ = 0;
};

}  // namespace tabgen
