#include "worker/jobs/hub.h"

#include <algorithm>
#include <array>
#include <system_error>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

#include "core/status_macros.h"
#include "worker/jobs/hub_cache.h"
#include "worker/jobs/hub_http.h"
#include "worker/jobs/hub_settings.h"

namespace tabgen {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 3> kFiles = {"config.json", "tokenizer.json",
                                                    "model.safetensors"};
constexpr std::string_view kPassAFolder =
    "To use a folder with config.json, tokenizer.json and model.safetensors, pass --base-model "
    "DIR.";

std::vector<std::string_view> MissingFiles(const fs::path& folder) {
  std::vector<std::string_view> missing;
  for (const std::string_view file : kFiles) {
    if (std::error_code error; !fs::is_regular_file(folder / file, error)) missing.push_back(file);
  }
  return missing;
}

absl::StatusOr<BaseModelFiles> UseFolder(const fs::path& folder) {
  if (std::error_code error; !fs::is_directory(folder, error)) {
    return absl::NotFoundError(
        absl::StrCat("the worker has no base model folder ", folder.string(), ". ", kPassAFolder));
  }
  if (const std::vector<std::string_view> missing = MissingFiles(folder); !missing.empty()) {
    return absl::NotFoundError(absl::StrCat("the base model folder ", folder.string(), " has no ",
                                            missing.front(), ". ", kPassAFolder));
  }
  return BaseModelFiles{.folder = folder};
}

// The Hub's own rules, which also make a name safe in a path and in an address.
bool IsHubName(std::string_view name) {
  const auto is_word = [](char c) { return absl::ascii_isalnum(c) || c == '_'; };
  const auto is_part = [&](std::string_view part) {
    return !part.empty() && part.size() <= 96 && is_word(part.front()) && is_word(part.back()) &&
           std::ranges::all_of(part, [&](char c) { return is_word(c) || c == '-' || c == '.'; });
  };
  const std::vector<std::string_view> parts = absl::StrSplit(name, '/');
  return parts.size() <= 2 && std::ranges::all_of(parts, is_part) &&
         !absl::StrContains(name, "--") && !absl::StrContains(name, "..");
}

// Completes a revision's snapshot, and returns its commit.
absl::StatusOr<std::string> Download(const HubSettings& settings, const HubCache& cache,
                                     std::string_view model, std::string_view revision,
                                     const DownloadProgress& progress) {
  if (settings.offline) {
    return absl::FailedPreconditionError("it is not in the cache, and HF_HUB_OFFLINE is set");
  }
  int64_t done = 0;
  int64_t total = 0;
  const auto report = [&] { return progress(done, total); };
  const auto look_up = [&](std::string_view at, std::string_view file) {
    return LookUpHubFile(settings, model, at, file, [&](std::string_view) { return report(); });
  };

  std::string commit(revision);
  if (commit.empty()) {
    ASSIGN_OR_RETURN(const HubFile first, look_up("main", kFiles.front()));
    commit = first.commit;
  }
  std::vector<HubFile> files;
  for (const std::string_view name : MissingFiles(cache.Snapshot(commit))) {
    ASSIGN_OR_RETURN(files.emplace_back(), look_up(commit, name));
    files.back().commit = commit;
  }
  for (const HubFile& file : files) total += file.size;
  for (const HubFile& file : files) {
    const auto download = [&](const ByteSink& store) {
      return DownloadHubFile(settings, model, file, [&](std::string_view bytes) -> absl::Status {
        RETURN_IF_ERROR(store(bytes));
        done += std::ssize(bytes);
        return report();
      });
    };
    const int64_t end = done + file.size;
    RETURN_IF_ERROR(cache.Add(file, download, report));
    done = end;
  }
  // Only now, so that the branch never names an incomplete snapshot.
  if (revision.empty()) RETURN_IF_ERROR(cache.SetMainCommit(commit));
  return commit;
}

}  // namespace

absl::StatusOr<BaseModelFiles> FetchBaseModel(std::string_view name, std::string_view revision,
                                              const DownloadProgress& progress) {
  if (name.starts_with('/')) return UseFolder(name);
  if (!IsHubName(name)) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the base model '", name,
        "' is neither a folder nor a Hugging Face name such as distilbert/distilgpt2. ",
        kPassAFolder));
  }
  if (!revision.empty() && !IsCommitId(revision)) {
    return absl::InvalidArgumentError(
        absl::StrCat("the revision '", revision, "' of ", name, " is not a commit id"));
  }

  HubSettings settings = HubSettings::FromEnvironment();
  const HubCache cache(settings.cache, name);
  const std::string known = revision.empty() ? cache.MainCommit() : std::string(revision);
  BaseModelFiles cached{.folder = cache.Snapshot(known), .revision = known};
  const bool is_cached = !known.empty() && MissingFiles(cached.folder).empty();
  if (is_cached && !revision.empty()) return cached;
  // News of a later commit is not worth a long wait.
  if (is_cached)
    settings.metadata_timeout_seconds = std::min<int64_t>(settings.metadata_timeout_seconds, 5);

  absl::Status interruption;
  const absl::StatusOr<std::string> commit =
      Download(settings, cache, name, revision, [&](int64_t done, int64_t total) {
        interruption.Update(progress(done, total));
        return interruption;
      });
  RETURN_IF_ERROR(interruption);
  if (commit.ok()) return BaseModelFiles{.folder = cache.Snapshot(*commit), .revision = *commit};
  if (is_cached) return cached;
  return absl::Status(commit.status().code(),
                      absl::StrCat("cannot fetch the base model '", name,
                                   "': ", commit.status().message(), ". ", kPassAFolder));
}

}  // namespace tabgen
