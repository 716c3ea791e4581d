#include "client/cli/row_output.h"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "absl/random/random.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"

#include "client/cli/printable.h"
#include "core/status_macros.h"

namespace tabgen {
namespace {

namespace fs = std::filesystem;

struct FileFormat {
  std::string_view extension;
  v1::RowFormat rows;
  // As in StreamRowsRequest.
  std::string_view separators;
  std::optional<ArrowJoiner::Format> arrow;
};

constexpr std::array<FileFormat, 6> kFormats = {{
    {.extension = ".csv", .rows = v1::ROW_FORMAT_CSV, .separators = ",;|"},
    {.extension = ".tsv", .rows = v1::ROW_FORMAT_CSV, .separators = "\t"},
    {.extension = ".txt", .rows = v1::ROW_FORMAT_CSV},
    {.extension = ".jsonl", .rows = v1::ROW_FORMAT_JSON_LINES},
    {.extension = ".arrow", .rows = v1::ROW_FORMAT_ARROW_IPC, .arrow = ArrowJoiner::Format::kFile},
    {.extension = ".arrows",
     .rows = v1::ROW_FORMAT_ARROW_IPC,
     .arrow = ArrowJoiner::Format::kStream},
}};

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

absl::StatusOr<RowOutput> RowOutput::Open(const fs::path& path) {
  RowOutput output;
  const bool is_stdout = path.empty() || path == "-" || path == "/dev/stdout";
  const bool is_stream = is_stdout || IsStream(path);
  output.name_ = is_stdout ? "standard output" : path.string();
  std::error_code error;
  if (!is_stream && fs::is_directory(path, error)) return WriteError(EISDIR, output.name_);
  RETURN_IF_ERROR(output.ChooseFormat(path, is_stream));

  if (is_stream) {
    std::FILE* stream = is_stdout ? stdout : std::fopen(path.c_str(), "ae");
    if (stream == nullptr) return WriteError(errno, output.name_);
    output.stream_.reset(stream, is_stdout ? std::fflush : std::fclose);
    output.is_terminal_ = isatty(fileno(stream));
    return output;
  }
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

absl::Status RowOutput::ChooseFormat(const fs::path& path, bool is_stream) {
  const std::string extension = absl::AsciiStrToLower(path.extension().string());
  request_.set_format(v1::ROW_FORMAT_CSV);
  for (const FileFormat& format : kFormats) {
    if (format.extension != extension) continue;
    request_.set_format(format.rows);
    request_.set_separators(format.separators);
    if (format.arrow) joiner_.emplace(*format.arrow);
    return absl::OkStatus();
  }
  if (is_stream) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("cannot tell a format from the name ", name_, "; end it in one of ",
                   absl::StrJoin(kFormats, ", ", [](std::string* out, const FileFormat& format) {
                     out->append(format.extension);
                   })));
}

v1::StreamRowsRequest RowOutput::RequestFor(const std::string& job) const {
  v1::StreamRowsRequest request = request_;
  request.set_name(job);
  return request;
}

absl::Status RowOutput::Write(std::string_view data) {
  if (!joiner_) return Append(data);
  ASSIGN_OR_RETURN(const std::string bytes, joiner_->Add(data));
  return Append(bytes);
}

absl::Status RowOutput::Commit() {
  ASSIGN_OR_RETURN(const std::string ending, joiner_ ? joiner_->Finish() : std::string());
  RETURN_IF_ERROR(Append(ending));
  return file_ ? file_->Commit() : absl::OkStatus();
}

absl::Status RowOutput::StartFile() {
  const std::string temporary = absl::StrCat(".tabgen-", absl::Hex(absl::BitGen()()), ".part");
  ASSIGN_OR_RETURN(AtomicFile file,
                   AtomicFile::Create(destination_, destination_.parent_path() / temporary));
  file_.emplace(std::move(file));
  return absl::OkStatus();
}

absl::Status RowOutput::Append(std::string_view bytes) {
  if (stream_ == nullptr) {
    if (!file_) RETURN_IF_ERROR(StartFile());
    return file_->Append(bytes);
  }
  std::string shown;
  if (is_terminal_) {
    shown = Printable(absl::StrReplaceAll(bytes, {{"\r\n", "\n"}}), "\n\t");
    bytes = shown;
  }
  if (std::fwrite(bytes.data(), 1, bytes.size(), stream_.get()) != bytes.size() ||
      std::fflush(stream_.get()) != 0) {
    return WriteError(errno, name_);
  }
  return absl::OkStatus();
}

}  // namespace tabgen
