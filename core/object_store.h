// Immutable files under keys, in a folder or in an S3 bucket.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace arrow::fs {
class FileSystem;
}
namespace arrow::io {
class OutputStream;
}

namespace tabgen {

// Receives bytes a piece at a time. An error stops the sender.
using ByteSink = absl::FunctionRef<absl::Status(std::string_view)>;

// A key is segments joined by `/`. None is empty, `.` or `..`, or holds a control character.
// Thread-safe.
class ObjectStore {
 public:
  // An object that nobody can read until it is published. One that never is leaves nothing behind.
  class Writer {
   public:
    Writer(std::shared_ptr<arrow::fs::FileSystem> files, std::string path,
           std::shared_ptr<arrow::io::OutputStream> stream);
    Writer(const Writer&) = delete;
    Writer& operator=(const Writer&) = delete;
    ~Writer();

    absl::Status Append(std::string_view bytes);
    // Makes the whole object appear at once. After this it survives a power cut.
    absl::Status Publish();

   private:
    std::shared_ptr<arrow::fs::FileSystem> files_;
    std::string path_;
    // Null once published.
    std::shared_ptr<arrow::io::OutputStream> stream_;
  };

  // `url` is a folder or a `file://` URL, which is created if need be, or an `s3://` URL with any
  // of Arrow's parameters, whose bucket must exist.
  static absl::StatusOr<ObjectStore> Open(const std::string& url);

  // Call it before main returns, when no store is in use any more.
  static void ShutDownS3();

  // The folder's path, or `s3://BUCKET/PREFIX`, with no slash at the end.
  std::string Location() const;

  absl::StatusOr<std::unique_ptr<Writer>> Create(std::string_view key) const;

  // Both are NOT_FOUND if there is no such object. Read sends it in pieces of at most 1 MiB.
  absl::StatusOr<int64_t> Size(std::string_view key) const;
  absl::Status Read(std::string_view key, ByteSink sink) const;

  // Removes the object, or what a crashed writer left of it. Succeeds if there is neither.
  absl::Status Delete(std::string_view key) const;

 private:
  ObjectStore(std::shared_ptr<arrow::fs::FileSystem> files, std::string root);

  static absl::StatusOr<ObjectStore> OpenBucket(const std::string& url);

  absl::StatusOr<std::string> PathOf(std::string_view key) const;
  absl::Status CreateParents(const std::string& path) const;

  std::shared_ptr<arrow::fs::FileSystem> files_;
  std::string root_;
};

}  // namespace tabgen
