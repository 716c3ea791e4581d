#include "server/process/data_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/memory/memory.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"

#include "core/channel_options.h"
#include "core/private_folder.h"
#include "core/status_macros.h"
#include "server/catalog/names.h"

namespace tabgen {
namespace {

// A server that was just killed holds its lock until the kernel has taken it apart.
constexpr absl::Duration kLockPatience = absl::Seconds(1);

absl::StatusOr<std::string> ReadOrMakeToken(const std::filesystem::path& path) {
  if (auto kept = ReadTokenFile(path); kept.ok()) return kept;
  std::string secret(24, '\0');
  if (getentropy(secret.data(), secret.size()) != 0) {
    return absl::ErrnoToStatus(errno, "cannot make a token");
  }
  std::string token = absl::BytesToHexString(secret);
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  const absl::Cleanup closer = [file] { close(file); };
  if (file < 0 || write(file, token.data(), token.size()) != std::ssize(token)) {
    return absl::ErrnoToStatus(errno, absl::StrCat("cannot write ", path.string()));
  }
  return token;
}

}  // namespace

absl::StatusOr<std::unique_ptr<DataFolder>> DataFolder::Lock(const std::filesystem::path& path) {
  RETURN_IF_ERROR(MakePrivateFolder(path));
  const std::string lock_path = path / "server.lock";
  const int file = open(lock_path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (file < 0) return absl::ErrnoToStatus(errno, absl::StrCat("cannot write to ", path.string()));
  auto folder = absl::WrapUnique(new DataFolder(path, file));

  const absl::Time deadline = absl::Now() + kLockPatience;
  while (flock(file, LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) {
      return absl::ErrnoToStatus(errno, absl::StrCat("cannot lock ", lock_path));
    }
    if (absl::Now() > deadline) {
      return absl::FailedPreconditionError(
          absl::StrCat("another tabgen-server is using ", path.string(),
                       "; stop it, or choose another folder with --data-dir"));
    }
    absl::SleepFor(absl::Milliseconds(20));
  }

  if (!(std::ifstream(lock_path) >> folder->id_)) {
    folder->id_ = RandomId();
    if (!(std::ofstream(lock_path) << folder->id_ << '\n' << std::flush)) {
      return absl::ErrnoToStatus(errno, absl::StrCat("cannot write ", lock_path));
    }
  }
  ASSIGN_OR_RETURN(folder->worker_token_, ReadOrMakeToken(folder->worker_token_file()));
  return folder;
}

DataFolder::DataFolder(std::filesystem::path path, int lock_file)
    : path_(std::move(path)), lock_file_(lock_file) {}

DataFolder::~DataFolder() { close(lock_file_); }

}  // namespace tabgen
