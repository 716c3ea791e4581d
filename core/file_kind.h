// What a file's name says about its format.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

#include "tabgen/v1/storage.pb.h"

namespace tabgen {

struct FileKind {
  // In lower case, with its point and without `.gz`.
  std::string_view extension;
  v1::FileFormat format = v1::FILE_FORMAT_UNSPECIFIED;
  // For delimited text: the separators that a reader of such a file expects. Empty for any.
  std::string_view separators;
  // For Arrow IPC: whether the file is a stream, which has no index at its end.
  bool is_stream = false;
  bool gzipped = false;
};

// Whether the format is Parquet or Arrow IPC, which have a schema and are not text.
bool IsColumnar(v1::FileFormat format);

// The extension of `file_name`, in any case, picks the kind. Without one it is delimited text. An
// unknown one is INVALID_ARGUMENT, with a list of those that are known.
absl::StatusOr<FileKind> KindOfFile(std::string_view file_name);

// The known extensions, for a message.
std::string KnownExtensions();

}  // namespace tabgen
