// Joins the messages of a row stream into one file, as they arrive.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

#include "core/file_kind.h"
#include "tabgen/v1/storage.pb.h"

namespace tabgen {

class FileEncoder {
 public:
  // The extension picks the format. An unknown one, or none, is INVALID_ARGUMENT with a list.
  static absl::StatusOr<FileEncoder> ForName(std::string_view file_name);

  FileEncoder(FileEncoder&&) noexcept;
  FileEncoder& operator=(FileEncoder&&) noexcept;
  ~FileEncoder();

  // What to ask the stream for, as in StreamRowsRequest.
  v1::RowFormat row_format() const;
  std::string_view separators() const { return kind_.separators; }

  // Takes a message's data. Both return the file's next bytes, which may be none.
  absl::StatusOr<std::string> Add(std::string_view message);
  absl::StatusOr<std::string> Finish();

 private:
  struct State;

  FileEncoder(const FileKind& kind, std::unique_ptr<State> state);

  FileKind kind_;
  std::unique_ptr<State> state_;
};

}  // namespace tabgen
