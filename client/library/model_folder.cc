#include "client/library/model_folder.h"

#include <string>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "google/protobuf/util/json_util.h"

#include "client/library/output_file.h"
#include "core/private_folder.h"
#include "core/status_macros.h"

namespace tabgen {
namespace {

namespace fs = std::filesystem;

constexpr const char* kPackageFile = "package.json";
constexpr const char* kManifestFile = "manifest.json";
constexpr const char* kWeightsFile = "model.safetensors";

absl::Status Damaged(const fs::path& file) {
  return absl::DataLossError(absl::StrCat(file.string(), " is damaged; export the model again"));
}

}  // namespace

absl::StatusOr<ModelFolder> OpenModelFolder(const fs::path& folder) {
  ModelFolder model;
  ASSIGN_OR_RETURN(const std::string json, ReadWholeFile(folder / kPackageFile));
  if (!google::protobuf::util::JsonStringToMessage(json, &model.package).ok()) {
    return Damaged(folder / kPackageFile);
  }
  for (const auto& [name, digest] : {std::pair(kManifestFile, model.package.manifest()),
                                     std::pair(kWeightsFile, model.package.weights())}) {
    ASSIGN_OR_RETURN(InputFile file, InputFile::Open(folder / name));
    if (file.size() != digest.size_bytes() || file.crc32c() != digest.crc32c()) {
      return Damaged(file.path());
    }
    model.files.push_back(std::move(file));
  }
  return model;
}

ModelFolderWriter::ModelFolderWriter(const fs::path& folder)
    : folder_(folder.has_filename() ? folder : folder.parent_path()),
      temporary_(TemporaryBeside(folder_)) {}

ModelFolderWriter::~ModelFolderWriter() {
  std::error_code ignored;
  fs::remove_all(temporary_, ignored);
}

absl::Status ModelFolderWriter::Start(const v1::ModelPackage& package) {
  if (std::error_code error; fs::exists(folder_, error) && !fs::is_empty(folder_, error)) {
    return absl::AlreadyExistsError(
        absl::StrCat(folder_.string(), " exists already; name a new folder"));
  }
  RETURN_IF_ERROR(MakePrivateFolder(temporary_));
  for (const char* name : {kPackageFile, kManifestFile, kWeightsFile}) {
    const fs::path path = temporary_ / name;
    ASSIGN_OR_RETURN(AtomicFile file, AtomicFile::Create(path, TemporaryBeside(path)));
    files_.push_back(std::move(file));
  }
  manifest_bytes_left_ = package.manifest().size_bytes();
  std::string json;
  RETURN_IF_ERROR(
      google::protobuf::util::MessageToJsonString(package, &json, {.add_whitespace = true}));
  return files_.front().Append(json);
}

absl::Status ModelFolderWriter::Append(std::string_view bytes) {
  if (files_.empty()) return absl::DataLossError("the server sent a model without its package");
  AtomicFile& file = manifest_bytes_left_ > 0 ? files_[1] : files_[2];
  manifest_bytes_left_ -= std::ssize(bytes);
  return file.Append(bytes);
}

absl::Status ModelFolderWriter::Commit() {
  for (AtomicFile& file : files_) RETURN_IF_ERROR(file.Commit());
  RETURN_IF_ERROR(OpenModelFolder(temporary_).status());
  std::error_code error;
  fs::rename(temporary_, folder_, error);
  return absl::ErrnoToStatus(error.value(), "cannot write " + folder_.string());
}

}  // namespace tabgen
