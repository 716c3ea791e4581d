#include "core/atomic_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <utility>

namespace tabgen {

absl::StatusOr<AtomicFile> AtomicFile::Create(std::filesystem::path destination,
                                              std::filesystem::path temporary) {
  const int descriptor =
      open(temporary.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666);
  AtomicFile file(std::move(destination), std::move(temporary), descriptor);
  if (descriptor < 0) return file.LastError();
  // Replacing a private file must not open it up to other users.
  if (struct stat old{}; stat(file.destination_.c_str(), &old) == 0) {
    fchmod(descriptor, old.st_mode & ACCESSPERMS);
  }
  return file;
}

AtomicFile::AtomicFile(std::filesystem::path destination, std::filesystem::path temporary,
                       int descriptor)
    : destination_(std::move(destination)),
      temporary_(std::move(temporary)),
      descriptor_(descriptor) {}

AtomicFile::AtomicFile(AtomicFile&& other) noexcept
    : AtomicFile(std::move(other.destination_), std::move(other.temporary_),
                 std::exchange(other.descriptor_, -1)) {}

AtomicFile::~AtomicFile() {
  if (descriptor_ < 0) return;
  close(descriptor_);
  unlink(temporary_.c_str());
}

absl::Status AtomicFile::Append(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return LastError();
    if (written > 0) bytes.remove_prefix(written);
  }
  return absl::OkStatus();
}

absl::Status AtomicFile::Commit() {
  if (fsync(descriptor_) != 0 || std::rename(temporary_.c_str(), destination_.c_str()) != 0) {
    return LastError();
  }
  close(std::exchange(descriptor_, -1));
  return absl::OkStatus();
}

absl::Status AtomicFile::LastError() const {
  const int error = errno;
  return absl::ErrnoToStatus(error, "cannot write " + destination_.string());
}

}  // namespace tabgen
