#include "core/object_store.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "arrow/buffer.h"
#include "arrow/filesystem/localfs.h"

#include "core/arrow_status.h"
#include "core/private_folder.h"
#include "core/status_macros.h"

namespace tabgen {
namespace {

constexpr int64_t kPieceBytes = 1 << 20;

// No key has a dot, so this is never another object's path.
std::string PartialPath(const std::string& path) { return path + ".partial"; }

std::string ParentOf(const std::string& path) { return path.substr(0, path.rfind('/')); }

// Arrow's local filesystem never flushes a file or a folder to the disk.
absl::Status Sync(const std::string& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return absl::ErrnoToStatus(errno, absl::StrCat("cannot open ", path));
  const absl::Cleanup closer = [file] { close(file); };
  if (fsync(file) != 0) return absl::ErrnoToStatus(errno, absl::StrCat("cannot flush ", path));
  return absl::OkStatus();
}

bool IsSegment(std::string_view segment) {
  return !segment.empty() && std::ranges::all_of(segment, [](char c) {
    return absl::ascii_isalnum(c) || c == '-' || c == '_';
  });
}

}  // namespace

ObjectStore::Writer::Writer(std::shared_ptr<arrow::fs::FileSystem> files, std::string path,
                            std::shared_ptr<arrow::io::OutputStream> stream)
    : files_(std::move(files)), path_(std::move(path)), stream_(std::move(stream)) {}

ObjectStore::Writer::~Writer() {
  if (stream_ == nullptr) return;
  FromArrow(stream_->Abort()).IgnoreError();
  FromArrow(files_->DeleteFile(PartialPath(path_))).IgnoreError();
}

absl::Status ObjectStore::Writer::Append(std::string_view bytes) {
  return FromArrow(stream_->Write(bytes));
}

absl::Status ObjectStore::Writer::Publish() {
  RETURN_IF_ERROR(FromArrow(stream_->Close()));
  RETURN_IF_ERROR(Sync(PartialPath(path_)));
  RETURN_IF_ERROR(FromArrow(files_->Move(PartialPath(path_), path_)));
  stream_ = nullptr;
  return Sync(ParentOf(path_));
}

ObjectStore::ObjectStore(std::shared_ptr<arrow::fs::FileSystem> files, std::string root)
    : files_(std::move(files)), root_(std::move(root)) {}

absl::StatusOr<ObjectStore> ObjectStore::Open(const std::string& url) {
  auto files = std::make_shared<arrow::fs::LocalFileSystem>();
  std::string folder = url;
  if (url.starts_with("file://")) {
    ASSIGN_OR_RETURN(folder, FromArrow(files->PathFromUri(url)));
  } else if (absl::StrContains(url, "://")) {
    // Only the scheme is repeated: the rest may hold a password.
    return absl::InvalidArgumentError(absl::StrCat("'", url.substr(0, url.find(':')),
                                                   "' stores are not supported; give a folder or "
                                                   "a file:// URL"));
  }
  RETURN_IF_ERROR(MakePrivateFolder(folder));
  return ObjectStore(std::move(files), std::filesystem::canonical(folder).string());
}

absl::StatusOr<std::unique_ptr<ObjectStore::Writer>> ObjectStore::Create(
    std::string_view key) const {
  ASSIGN_OR_RETURN(std::string path, PathOf(key));
  RETURN_IF_ERROR(CreateParents(path));
  ASSIGN_OR_RETURN(auto stream, FromArrow(files_->OpenOutputStream(PartialPath(path))));
  return std::make_unique<Writer>(files_, std::move(path), std::move(stream));
}

absl::Status ObjectStore::Read(std::string_view key, ByteSink sink) const {
  ASSIGN_OR_RETURN(const std::string path, PathOf(key));
  ASSIGN_OR_RETURN(const auto file, FromArrow(files_->OpenInputFile(path)));
  ASSIGN_OR_RETURN(const int64_t size, FromArrow(file->GetSize()));
  for (int64_t offset = 0; offset < size; offset += kPieceBytes) {
    ASSIGN_OR_RETURN(const auto piece, FromArrow(file->Read(std::min(kPieceBytes, size - offset))));
    RETURN_IF_ERROR(sink(std::string_view(*piece)));
  }
  return absl::OkStatus();
}

absl::Status ObjectStore::Delete(std::string_view key) const {
  ASSIGN_OR_RETURN(const std::string path, PathOf(key));
  for (const std::string& file : {PartialPath(path), path}) {
    ASSIGN_OR_RETURN(const auto info, FromArrow(files_->GetFileInfo(file)));
    if (!info.IsFile()) continue;
    const absl::Status deleted = FromArrow(files_->DeleteFile(file));
    if (!deleted.ok() && !absl::IsNotFound(deleted)) return deleted;
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> ObjectStore::PathOf(std::string_view key) const {
  for (const std::string_view segment : absl::StrSplit(key, '/')) {
    if (!IsSegment(segment)) {
      return absl::InvalidArgumentError(absl::StrCat("'", key, "' is not an object key"));
    }
  }
  return absl::StrCat(root_, "/", key);
}

absl::Status ObjectStore::CreateParents(const std::string& path) const {
  const std::string parent = ParentOf(path);
  ASSIGN_OR_RETURN(const auto info, FromArrow(files_->GetFileInfo(parent)));
  if (info.IsDirectory()) return absl::OkStatus();
  RETURN_IF_ERROR(CreateParents(parent));
  RETURN_IF_ERROR(FromArrow(files_->CreateDir(parent)));
  return Sync(ParentOf(parent));
}

}  // namespace tabgen
