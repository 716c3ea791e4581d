// The two HTTP requests that fetch a file from the Hugging Face Hub.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

#include "worker/jobs/hub_settings.h"

namespace tabgen {

// One version of one file. `commit` and `etag` are checked to be safe as file names.
struct HubFile {
  std::string name;
  std::string commit;
  // The SHA-256 of a large file, and the Git object id of a small one.
  std::string etag;
  int64_t size = 0;
};

// Takes a response's bytes as they arrive, and none about once a second while it waits for them.
// An error ends the request, and is returned.
using ByteSink = std::function<absl::Status(std::string_view bytes)>;

bool IsCommitId(std::string_view text);

// NOT_FOUND if the Hub has no such model or file, and FAILED_PRECONDITION if it does not answer.
absl::StatusOr<HubFile> LookUpHubFile(const HubSettings& settings, std::string_view model,
                                      std::string_view revision, std::string_view file,
                                      const ByteSink& sink);

// OK only if `sink` got the whole file with the right checksum. UNAVAILABLE for a broken transfer.
absl::Status DownloadHubFile(const HubSettings& settings, std::string_view model,
                             const HubFile& file, const ByteSink& sink);

}  // namespace tabgen
