#include "worker/jobs/hub.h"

#include <algorithm>
#include <fstream>
#include <set>
#include <system_error>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "nlohmann/json.hpp"

#include "core/status_macros.h"
#include "worker/jobs/hub_cache.h"
#include "worker/jobs/hub_http.h"
#include "worker/jobs/hub_settings.h"

namespace tabgen {
namespace {

namespace fs = std::filesystem;
using FileNames = std::set<std::string>;

constexpr auto kConfig = "config.json";
constexpr auto kTokenizer = "tokenizer.json";
constexpr auto kWeights = "model.safetensors";
constexpr auto kShardIndex = "model.safetensors.index.json";
constexpr std::string_view kPassAFolder =
    "To use a folder with config.json, tokenizer.json and model.safetensors, pass --base-model "
    "DIR.";

bool IsFile(const fs::path& path) {
  std::error_code error;
  return fs::is_regular_file(path, error);
}

// The Hub's own rules for each part of a name, which also make it safe in a path and an address.
bool IsPlainName(std::string_view name) {
  const auto is_word = [](char c) { return absl::ascii_isalnum(c) || c == '_'; };
  return !name.empty() && name.size() <= 96 && is_word(name.front()) && is_word(name.back()) &&
         std::ranges::all_of(name, [&](char c) { return is_word(c) || c == '-' || c == '.'; }) &&
         !absl::StrContains(name, "--") && !absl::StrContains(name, "..");
}

bool IsHubName(std::string_view name) {
  const std::vector<std::string_view> parts = absl::StrSplit(name, '/');
  return parts.size() <= 2 && std::ranges::all_of(parts, IsPlainName);
}

// The files that should hold the weights of the model in `folder`.
absl::StatusOr<FileNames> WeightFiles(const fs::path& folder) {
  if (IsFile(folder / kWeights) || !IsFile(folder / kShardIndex)) return FileNames{kWeights};
  FileNames shards;
  try {
    const auto index = nlohmann::json::parse(std::ifstream(folder / kShardIndex));
    for (const auto& shard : index.at("weight_map")) shards.insert(shard.get<std::string>());
  } catch (const nlohmann::json::exception&) {
    shards.clear();
  }
  if (!shards.empty() && std::ranges::all_of(shards, IsPlainName)) return shards;
  return absl::InvalidArgumentError(
      absl::StrCat(kShardIndex, " has no weight_map that names files beside it"));
}

absl::StatusOr<BaseModelFiles> ListFolder(const fs::path& folder, std::string revision) {
  if (std::error_code error; !fs::is_directory(folder, error)) {
    return absl::NotFoundError(
        absl::StrCat("the worker has no base model folder ", folder.string(), ". ", kPassAFolder));
  }
  ASSIGN_OR_RETURN(FileNames names, WeightFiles(folder));
  BaseModelFiles files = {.folder = folder, .revision = std::move(revision)};
  for (const std::string& name : names) files.weights.push_back(folder / name);
  names.insert({kConfig, kTokenizer});
  for (const std::string& name : names) {
    if (IsFile(folder / name)) continue;
    return absl::NotFoundError(
        absl::StrCat("the base model's folder has no ", name, ". ", kPassAFolder));
  }
  return files;
}

// Completes the cache's snapshot of one model's main branch.
class Download {
 public:
  // The arguments must outlive this.
  Download(const HubSettings& settings, const HubCache& cache, std::string_view model,
           const DownloadProgress& progress)
      : settings_(settings), cache_(cache), model_(model), progress_(progress) {}

  absl::StatusOr<BaseModelFiles> Run(const ModelCheck& check) {
    if (settings_.offline) {
      return absl::FailedPreconditionError("it is not in the cache, and HF_HUB_OFFLINE is set");
    }
    ASSIGN_OR_RETURN(const HubFile first, LookUp(kConfig));
    commit_ = first.commit;
    const fs::path folder = cache_.Snapshot(commit_);
    RETURN_IF_ERROR(Fetch({kConfig, kTokenizer}));
    callers_error_ = check(folder);
    RETURN_IF_ERROR(callers_error_);
    RETURN_IF_ERROR(FetchWeights(folder));
    // Only now, so that the branch never names an incomplete snapshot.
    RETURN_IF_ERROR(cache_.SetMainCommit(commit_));
    return ListFolder(folder, commit_);
  }

  // What `progress` or `check` returned, if that is what ended the download.
  const absl::Status& callers_error() const { return callers_error_; }

 private:
  absl::Status FetchWeights(const fs::path& folder) {
    if (!IsFile(folder / kShardIndex)) {
      absl::Status whole = Fetch({kWeights});
      if (!absl::IsNotFound(whole)) return whole;
      if (absl::Status index = Fetch({kShardIndex}); !index.ok()) {
        return absl::IsNotFound(index) ? whole : index;
      }
    }
    ASSIGN_OR_RETURN(const FileNames shards, WeightFiles(folder));
    return Fetch(shards);
  }

  absl::Status Fetch(const FileNames& names) {
    std::vector<HubFile> files;
    for (const std::string& name : names) {
      if (IsFile(cache_.Snapshot(commit_) / name)) continue;
      ASSIGN_OR_RETURN(files.emplace_back(), LookUp(name));
      files.back().commit = commit_;
      total_ += files.back().size;
    }
    for (const HubFile& file : files) {
      const auto download = [&](const ByteSink& store) {
        return DownloadHubFile(settings_, model_, file, [&](std::string_view bytes) {
          RETURN_IF_ERROR(store(bytes));
          done_ += std::ssize(bytes);
          return Report();
        });
      };
      const int64_t end = done_ + file.size;
      RETURN_IF_ERROR(cache_.Add(file, download, [&] { return Report(); }));
      done_ = end;
    }
    return absl::OkStatus();
  }

  absl::StatusOr<HubFile> LookUp(std::string_view name) {
    return LookUpHubFile(settings_, model_, commit_, name,
                         [&](std::string_view /*bytes*/) { return Report(); });
  }

  absl::Status Report() {
    callers_error_.Update(progress_(done_, total_));
    return callers_error_;
  }

  const HubSettings& settings_;
  const HubCache& cache_;
  std::string_view model_;
  const DownloadProgress& progress_;
  // The branch, until its commit is known.
  std::string commit_ = "main";
  int64_t done_ = 0;
  int64_t total_ = 0;
  absl::Status callers_error_;
};

absl::StatusOr<BaseModelFiles> Checked(absl::StatusOr<BaseModelFiles> files,
                                       const ModelCheck& check) {
  if (files.ok()) RETURN_IF_ERROR(check(files->folder));
  return files;
}

}  // namespace

absl::StatusOr<BaseModelFiles> FetchBaseModel(std::string_view name,
                                              const DownloadProgress& progress,
                                              const ModelCheck& check) {
  if (name.starts_with('/')) return Checked(ListFolder(name, /*revision=*/""), check);
  if (!IsHubName(name)) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the base model '", name,
        "' is neither a folder nor a Hugging Face name such as distilbert/distilgpt2. ",
        kPassAFolder));
  }

  HubSettings settings = HubSettings::FromEnvironment();
  const HubCache cache(settings.cache, name);
  const std::string known = cache.MainCommit();
  const absl::StatusOr<BaseModelFiles> cached = ListFolder(cache.Snapshot(known), known);
  // News of a later commit is not worth a long wait.
  if (cached.ok()) {
    settings.metadata_timeout_seconds = std::min<int64_t>(settings.metadata_timeout_seconds, 5);
  }

  Download download(settings, cache, name, progress);
  absl::StatusOr<BaseModelFiles> fetched = download.Run(check);
  RETURN_IF_ERROR(download.callers_error());
  if (fetched.ok()) return fetched;
  if (cached.ok()) return Checked(cached, check);
  return absl::Status(fetched.status().code(),
                      absl::StrCat("cannot fetch the base model '", name,
                                   "': ", fetched.status().message(), ". ", kPassAFolder));
}

}  // namespace tabgen
