#include "core/object_store.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <set>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "arrow/buffer.h"
#include "arrow/filesystem/localfs.h"
#include "arrow/filesystem/s3fs.h"

#include "core/arrow_status.h"
#include "core/private_folder.h"
#include "core/quoted.h"
#include "core/status_macros.h"

namespace tabgen {
namespace {

constexpr int64_t kPieceBytes = 1 << 20;

// Each read from a bucket is a request, so reads are longer than pieces.
constexpr int64_t kReadBytes = 8 * kPieceBytes;
constexpr size_t kMaxKeyBytes = 900;

bool IsBucket(const arrow::fs::FileSystem& files) { return files.type_name() == "s3"; }

// Where an object is written. In a bucket it appears only once it is whole anyway.
std::string PartialPath(const arrow::fs::FileSystem& files, const std::string& path) {
  return IsBucket(files) ? path : path + ".partial";
}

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
  return !segment.empty() && segment != "." && segment != ".." &&
         std::ranges::none_of(segment, absl::ascii_iscntrl);
}

}  // namespace

ObjectStore::Writer::Writer(std::shared_ptr<arrow::fs::FileSystem> files, std::string path,
                            std::shared_ptr<arrow::io::OutputStream> stream)
    : files_(std::move(files)), path_(std::move(path)), stream_(std::move(stream)) {}

ObjectStore::Writer::~Writer() {
  if (stream_ == nullptr) return;
  FromArrow(stream_->Abort()).IgnoreError();
  if (!IsBucket(*files_)) FromArrow(files_->DeleteFile(PartialPath(*files_, path_))).IgnoreError();
}

absl::Status ObjectStore::Writer::Append(std::string_view bytes) {
  return FromArrow(stream_->Write(bytes));
}

absl::Status ObjectStore::Writer::Publish() {
  RETURN_IF_ERROR(FromArrow(stream_->Close()));
  if (!IsBucket(*files_)) {
    const std::string partial = PartialPath(*files_, path_);
    RETURN_IF_ERROR(Sync(partial));
    RETURN_IF_ERROR(FromArrow(files_->Move(partial, path_)));
    RETURN_IF_ERROR(Sync(ParentOf(path_)));
  }
  stream_ = nullptr;
  return absl::OkStatus();
}

ObjectStore::ObjectStore(std::shared_ptr<arrow::fs::FileSystem> files, std::string root)
    : files_(std::move(files)), root_(std::move(root)) {}

absl::StatusOr<ObjectStore> ObjectStore::Open(const std::string& url) {
  if (url.starts_with("s3://")) return OpenBucket(url);
  auto files = std::make_shared<arrow::fs::LocalFileSystem>();
  std::string folder = url;
  if (url.starts_with("file://")) {
    ASSIGN_OR_RETURN(folder, FromArrow(files->PathFromUri(url)));
  } else if (absl::StrContains(url, "://")) {
    // Only the scheme is repeated: the rest may hold a password.
    return absl::InvalidArgumentError(absl::StrCat("'", url.substr(0, url.find(':')),
                                                   "' stores are not supported; give a folder, "
                                                   "or a file:// or s3:// URL"));
  }
  RETURN_IF_ERROR(MakePrivateFolder(folder));
  return ObjectStore(std::move(files), std::filesystem::canonical(folder).string());
}

absl::StatusOr<ObjectStore> ObjectStore::OpenBucket(const std::string& url) {
  RETURN_IF_ERROR(FromArrow(arrow::fs::EnsureS3Initialized()));
  std::string root;
  arrow::Result<arrow::fs::S3Options> options = arrow::fs::S3Options::FromUri(url, &root);
  // Arrow's message may quote the URL, with a secret key.
  if (!options.ok() || root.empty()) {
    return absl::InvalidArgumentError(
        "cannot use the s3:// URL; write s3://BUCKET/PREFIX?region=REGION, and add "
        "&endpoint_override=HOST:PORT for a store other than Amazon's");
  }
  // Callers repeat what fails, so an outage should show soon and not hold their threads.
  options->connect_timeout = 5;
  options->request_timeout = 30;
  options->retry_strategy = arrow::fs::S3RetryStrategy::GetAwsDefaultRetryStrategy(2);
  // A small object takes one request, and a large one holds one part in memory.
  options->allow_delayed_open = true;
  options->background_writes = false;
  ASSIGN_OR_RETURN(auto files, FromArrow(arrow::fs::S3FileSystem::Make(*options)));
  const std::string bucket = root.substr(0, root.find('/'));
  ASSIGN_OR_RETURN(const auto info, FromArrow(files->GetFileInfo(bucket)));
  if (!info.IsDirectory()) {
    return absl::NotFoundError(absl::StrCat("there is no bucket ", bucket, "; create it first"));
  }
  return ObjectStore(std::move(files), std::move(root));
}

void ObjectStore::ShutDownS3() { FromArrow(arrow::fs::EnsureS3Finalized()).IgnoreError(); }

std::string ObjectStore::Location() const { return IsBucket(*files_) ? "s3://" + root_ : root_; }

absl::StatusOr<int64_t> ObjectStore::Size(std::string_view key) const {
  ASSIGN_OR_RETURN(const std::string path, PathOf(key));
  ASSIGN_OR_RETURN(const auto file, FromArrow(files_->OpenInputFile(path)));
  return FromArrow(file->GetSize());
}

absl::StatusOr<std::unique_ptr<ObjectStore::Writer>> ObjectStore::Create(
    std::string_view key) const {
  ASSIGN_OR_RETURN(std::string path, PathOf(key));
  if (!IsBucket(*files_)) RETURN_IF_ERROR(CreateParents(path));
  ASSIGN_OR_RETURN(auto stream, FromArrow(files_->OpenOutputStream(PartialPath(*files_, path))));
  return std::make_unique<Writer>(files_, std::move(path), std::move(stream));
}

absl::Status ObjectStore::Read(std::string_view key, ByteSink sink) const {
  ASSIGN_OR_RETURN(const std::string path, PathOf(key));
  ASSIGN_OR_RETURN(const auto file, FromArrow(files_->OpenInputFile(path)));
  ASSIGN_OR_RETURN(const int64_t size, FromArrow(file->GetSize()));
  for (int64_t offset = 0; offset < size; offset += kReadBytes) {
    ASSIGN_OR_RETURN(const auto bytes, FromArrow(file->Read(std::min(kReadBytes, size - offset))));
    for (int64_t start = 0; start < bytes->size(); start += kPieceBytes) {
      RETURN_IF_ERROR(sink(std::string_view(*bytes).substr(start, kPieceBytes)));
    }
  }
  return absl::OkStatus();
}

absl::Status ObjectStore::Delete(std::string_view key) const {
  ASSIGN_OR_RETURN(const std::string path, PathOf(key));
  for (const std::string& file : std::set{PartialPath(*files_, path), path}) {
    const absl::Status deleted = FromArrow(files_->DeleteFile(file));
    if (!deleted.ok() && !absl::IsNotFound(deleted)) return deleted;
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> ObjectStore::PathOf(std::string_view key) const {
  for (const std::string_view segment : absl::StrSplit(key, '/')) {
    if (!IsSegment(segment) || key.size() > kMaxKeyBytes) {
      return absl::InvalidArgumentError(absl::StrCat(Quoted(key), " is not an object key"));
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
