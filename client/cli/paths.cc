#include "client/cli/paths.h"

#include <algorithm>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"

#include "core/file_kind.h"
#include "core/quoted.h"
#include "core/read_limits.h"
#include "core/status_macros.h"

namespace tabgen {
namespace {

namespace fs = std::filesystem;

bool IsCheckpointFile(const std::string& name) {
  return name == "config.json" || name == "tokenizer.json" || name == "tokenizer_config.json" ||
         name == "model.safetensors.index.json" ||
         (name.starts_with("model") && name.ends_with(".safetensors"));
}

bool IsSameFile(const std::string& first, const std::string& second) {
  std::error_code ignored;
  if (first.empty() || first == "-" || fs::is_other(first, ignored)) return false;
  if (fs::equivalent(first, second, ignored)) return true;
  // Outputs need not exist yet.
  const auto resolved = [&](const std::string& path) {
    return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
  };
  return !resolved(first).empty() && resolved(first) == resolved(second);
}

absl::Status CheckTable(const std::string& path) {
  if (const absl::Status known = KindOfFile(path).status(); !known.ok()) {
    return absl::InvalidArgumentError(absl::StrCat(Quoted(path), ": ", known.message()));
  }
  const int64_t limit = ReadLimits().bytes;
  std::error_code unknown;
  if (std::cmp_less_equal(fs::file_size(path, unknown), limit) || unknown) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(Quoted(path), " is over the limit of ",
                                                 limit >> 30, " GiB; use a sample of its rows"));
}

}  // namespace

std::string FolderName(const fs::path& folder) {
  std::error_code ignored;
  return (fs::absolute(folder, ignored) / "").lexically_normal().parent_path().filename();
}

absl::StatusOr<std::vector<fs::path>> CheckpointFiles(const std::string& base_model) {
  std::vector<fs::path> files;
  std::error_code error;
  if (!base_model.starts_with('.') && !base_model.starts_with('/') &&
      !fs::is_directory(base_model, error)) {
    return files;
  }
  for (const fs::directory_entry& entry : fs::directory_iterator(base_model, error)) {
    if (IsCheckpointFile(entry.path().filename())) files.push_back(entry.path());
  }
  if (error) return absl::ErrnoToStatus(error.value(), "cannot read the base model " + base_model);
  if (!fs::exists(fs::path(base_model) / "config.json", error)) {
    return absl::InvalidArgumentError(absl::StrCat(
        base_model, " has no config.json; name a folder that holds a Hugging Face checkpoint"));
  }
  std::ranges::sort(files);
  return files;
}

absl::Status CheckPaths(const Flags& flags) {
  std::vector<std::string> inputs = flags.synthetic_files;
  inputs.insert(inputs.end(), {flags.file, flags.holdout_file});
  for (const std::string& table : inputs) RETURN_IF_ERROR(CheckTable(table));
  // A spec may be written anew from itself.
  if (flags.write_spec.empty()) inputs.push_back(flags.spec_file);
  std::vector<std::string> outputs = flags.reports;
  outputs.insert(outputs.end(), {flags.out, flags.write_spec});
  for (const std::string& output : outputs) {
    const auto is_output = [&](const std::string& path) { return IsSameFile(output, path); };
    if (std::ranges::any_of(inputs, is_output)) {
      return absl::InvalidArgumentError(
          absl::StrCat(output, " would overwrite the input; choose another name"));
    }
    if (std::ranges::count_if(outputs, is_output) > 1) {
      return absl::InvalidArgumentError(
          absl::StrCat(output, " is named for two outputs; choose another name for one"));
    }
  }
  return absl::OkStatus();
}

}  // namespace tabgen
