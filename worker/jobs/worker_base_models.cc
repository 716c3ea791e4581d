#include "worker/jobs/worker_base_models.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <string>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

#include "core/status_macros.h"

namespace tabgen {
namespace {

namespace fs = std::filesystem;

bool IsModelFile(std::string_view name) {
  const auto is_plain = [](char c) { return absl::ascii_isalnum(c) || c == '-' || c == '.'; };
  return name == "config.json" || name == "tokenizer.json" || name == "tokenizer_config.json" ||
         name == "model.safetensors.index.json" ||
         (name.starts_with("model") && name.ends_with(".safetensors") &&
          std::ranges::all_of(name, is_plain));
}

absl::Status CopyUploadedFiles(const v1::TrainTask& task, const fs::path& folder,
                               TaskContext& context) {
  context.SetPhase(v1::PHASE_LOADING);
  for (int64_t index = 0; const v1::Dataset& file : task.base_model_files()) {
    if (!IsModelFile(file.file_name())) {
      return absl::InvalidArgumentError(
          absl::StrCat("'", file.file_name(),
                       "' is no part of a base model; upload config.json, tokenizer.json "
                       "and the model's safetensors, under those names"));
    }
    ASSIGN_OR_RETURN(const std::string bytes,
                     context.Read(v1::OBJECT_ROLE_BASE_MODEL_FILE, index++));
    if (!(std::ofstream(folder / file.file_name(), std::ios::binary) << bytes << std::flush)) {
      return absl::ErrnoToStatus(errno, "the worker cannot keep the base model in its TMPDIR");
    }
  }
  return absl::OkStatus();
}

// Compares names with those of the folder's entries, so that a caller's name never becomes a path.
// A name has one part or two, as on the hub.
std::string FindModel(const fs::path& folder, std::string_view name) {
  constexpr auto kOptions = fs::directory_options::follow_directory_symlink |
                            fs::directory_options::skip_permission_denied;
  for (fs::recursive_directory_iterator entry(folder, kOptions); entry != end(entry); ++entry) {
    if (entry.depth() > 0) entry.disable_recursion_pending();
    if (entry->path().lexically_relative(folder) == name) return entry->path();
  }
  return "";
}

}  // namespace

absl::StatusOr<v1::TaskSuccess> WithBaseModelFolder(v1::TrainTask task,
                                                    std::string_view default_name,
                                                    const fs::path& model_folder,
                                                    TaskContext& context, Training train) {
  if (task.base_model_files().empty()) {
    const std::string& name = task.spec().base_model();
    task.set_base_model_folder(
        model_folder.empty() ? "" : FindModel(model_folder, name.empty() ? default_name : name));
    return train(task);
  }
  std::string folder = fs::temp_directory_path() / "tabgen-base-model-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) {
    return absl::ErrnoToStatus(errno, "the worker cannot write to its TMPDIR");
  }
  const absl::Cleanup remove = [&folder] {
    std::error_code ignored;
    fs::remove_all(folder, ignored);
  };
  RETURN_IF_ERROR(CopyUploadedFiles(task, folder, context));
  task.set_base_model_folder(folder);
  return train(task);
}

}  // namespace tabgen
