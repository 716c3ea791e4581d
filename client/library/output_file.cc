#include "client/library/output_file.h"

#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "absl/random/random.h"
#include "absl/strings/str_cat.h"

#include "core/status_macros.h"

namespace tabgen {
namespace {

namespace fs = std::filesystem;

// Whether `path` is something to write into, rather than to replace. An open descriptor is, even
// if a regular file stands behind it.
bool IsStream(const fs::path& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored) || path == "/dev/stderr" || path.parent_path() == "/dev/fd";
}

absl::Status WriteError(int error, const std::string& name) {
  return absl::ErrnoToStatus(error, "cannot write " + name);
}

}  // namespace

fs::path TemporaryBeside(const fs::path& destination) {
  return destination.parent_path() / absl::StrCat(".tabgen-", absl::Hex(absl::BitGen()()), ".part");
}

absl::StatusOr<OutputFile> OutputFile::Open(const fs::path& path) {
  OutputFile output;
  const bool is_stdout = path.empty() || path == "-" || path == "/dev/stdout";
  output.name_ = is_stdout ? "standard output" : path.string();
  if (is_stdout || IsStream(path)) {
    std::FILE* stream = is_stdout ? stdout : std::fopen(path.c_str(), "ae");
    if (stream == nullptr) return WriteError(errno, output.name_);
    output.stream_.reset(stream, is_stdout ? std::fflush : std::fclose);
    output.is_terminal_ = isatty(fileno(stream));
    return output;
  }
  std::error_code error;
  if (fs::is_directory(path, error)) return WriteError(EISDIR, output.name_);
  // A link keeps pointing at its file.
  output.destination_ = fs::is_symlink(path, error) ? fs::weakly_canonical(path, error) : path;
  if (access(output.destination_.c_str(), W_OK) != 0 && errno != ENOENT) {
    return WriteError(errno, output.name_);
  }
  // Only a trial: training may take hours, and a client that is killed meanwhile leaves nothing.
  RETURN_IF_ERROR(output.StartFile());
  output.file_.reset();
  return output;
}

absl::Status OutputFile::Append(std::string_view bytes) {
  if (stream_ == nullptr) {
    if (!file_) RETURN_IF_ERROR(StartFile());
    return file_->Append(bytes);
  }
  if (std::fwrite(bytes.data(), 1, bytes.size(), stream_.get()) != bytes.size() ||
      std::fflush(stream_.get()) != 0) {
    return WriteError(errno, name_);
  }
  return absl::OkStatus();
}

absl::Status OutputFile::Commit(std::string_view last_bytes) {
  RETURN_IF_ERROR(Append(last_bytes));
  return file_ ? file_->Commit() : absl::OkStatus();
}

absl::Status OutputFile::StartFile() {
  ASSIGN_OR_RETURN(AtomicFile file,
                   AtomicFile::Create(destination_, TemporaryBeside(destination_)));
  file_.emplace(std::move(file));
  return absl::OkStatus();
}

}  // namespace tabgen
