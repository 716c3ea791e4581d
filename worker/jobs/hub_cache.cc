#include "worker/jobs/hub_cache.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <system_error>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/time/clock.h"

#include "core/atomic_file.h"
#include "core/status_macros.h"

namespace tabgen {
namespace {

namespace fs = std::filesystem;

absl::Status CacheError(int error, const fs::path& path) {
  return absl::FailedPreconditionError(absl::StrCat("cannot write ", path.string(), " (",
                                                    std::generic_category().message(error),
                                                    "), so point HF_HUB_CACHE at another folder"));
}

absl::Status CreateParent(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path.parent_path(), error);
  return error ? CacheError(error.value(), path.parent_path()) : absl::OkStatus();
}

// Returns a descriptor that holds the lock until it is closed, or until its process dies.
absl::StatusOr<int> Lock(const fs::path& path, const std::function<absl::Status()>& waiting) {
  RETURN_IF_ERROR(CreateParent(path));
  const int descriptor = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0664);
  if (descriptor < 0) return CacheError(errno, path);
  while (flock(descriptor, LOCK_EX | LOCK_NB) != 0) {
    if (absl::Status status = errno == EWOULDBLOCK ? waiting() : CacheError(errno, path);
        !status.ok()) {
      close(descriptor);
      return status;
    }
    absl::SleepFor(absl::Milliseconds(50));
  }
  return descriptor;
}

}  // namespace

HubCache::HubCache(const fs::path& cache, std::string_view model)
    : folder_(cache / ("models--" + absl::StrReplaceAll(model, {{"/", "--"}}))),
      locks_(cache / ".locks" / folder_.filename()) {}

fs::path HubCache::Snapshot(std::string_view commit) const {
  return folder_ / "snapshots" / commit;
}

std::string HubCache::MainCommit() const {
  std::string commit;
  std::ifstream(folder_ / "refs" / "main") >> commit;
  return IsCommitId(commit) ? commit : "";
}

absl::Status HubCache::SetMainCommit(const std::string& commit) const {
  if (MainCommit() == commit) return absl::OkStatus();  // The cache may be read-only.
  const fs::path ref = folder_ / "refs" / "main";
  RETURN_IF_ERROR(CreateParent(ref));
  ASSIGN_OR_RETURN(const int lock, Lock(locks_ / "main.lock", absl::OkStatus));
  const absl::Cleanup unlock = [lock] { close(lock); };
  ASSIGN_OR_RETURN(AtomicFile file, AtomicFile::Create(ref, locks_ / "main.incomplete"));
  RETURN_IF_ERROR(file.Append(commit));
  return file.Commit();
}

absl::Status HubCache::Add(const HubFile& file,
                           const std::function<absl::Status(const ByteSink&)>& download,
                           const std::function<absl::Status()>& waiting) const {
  ASSIGN_OR_RETURN(const int lock, Lock(locks_ / (file.etag + ".lock"), waiting));
  const absl::Cleanup unlock = [lock] { close(lock); };

  const fs::path blob = folder_ / "blobs" / file.etag;
  std::error_code error;
  if (std::cmp_not_equal(fs::file_size(blob, error), file.size)) {
    RETURN_IF_ERROR(CreateParent(blob));
    // Under the lock one name is enough, so a killed worker's leftover is overwritten.
    ASSIGN_OR_RETURN(AtomicFile output, AtomicFile::Create(blob, blob.string() + ".incomplete"));
    RETURN_IF_ERROR(download([&](std::string_view bytes) { return output.Append(bytes); }));
    RETURN_IF_ERROR(output.Commit());
  }

  const fs::path link = Snapshot(file.commit) / file.name;
  if (fs::equivalent(link, blob, error)) return absl::OkStatus();
  RETURN_IF_ERROR(CreateParent(link));
  fs::remove(link, error);  // It may point at a blob that was deleted.
  fs::create_symlink(fs::path("../../blobs") / file.etag, link, error);
  return error ? CacheError(error.value(), link) : absl::OkStatus();
}

}  // namespace tabgen
