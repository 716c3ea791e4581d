// One model's part of the Hugging Face cache, laid out as huggingface_hub lays it out:
//
//   models--OWNER--NAME/blobs/ETAG               a file's contents
//   models--OWNER--NAME/snapshots/COMMIT/FILE    a link to its blob
//   models--OWNER--NAME/refs/main                the commit that the main branch was last seen at
//   .locks/models--OWNER--NAME/ETAG.lock         held while a blob is downloaded
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "absl/status/status.h"

#include "worker/jobs/hub_http.h"

namespace tabgen {

// Safe to use from several processes at once. `model` must be a valid Hub name.
class HubCache {
 public:
  HubCache(const std::filesystem::path& cache, std::string_view model);

  std::filesystem::path Snapshot(std::string_view commit) const;

  // Empty if the main branch has never been fetched.
  std::string MainCommit() const;
  absl::Status SetMainCommit(const std::string& commit) const;

  // Puts `file` into its commit's snapshot. Calls `download` unless the blob is there already, and
  // `waiting` while another process is downloading it.
  absl::Status Add(const HubFile& file,
                   const std::function<absl::Status(const ByteSink&)>& download,
                   const std::function<absl::Status()>& waiting) const;

 private:
  std::filesystem::path folder_;
  std::filesystem::path locks_;
};

}  // namespace tabgen
