// Finds the records in a JSON file, so that each is parsed alone and an error can name its line.
#pragma once

#include <cstddef>
#include <string_view>

#include "absl/status/statusor.h"

namespace tabgen {

// The records are the objects in one array, or objects one after another, on any number of lines.
class JsonRecords {
 public:
  explicit JsonRecords(std::string_view text);

  bool in_array() const { return in_array_; }

  // The next record, of which only the brackets are checked. Empty after the last.
  absl::StatusOr<std::string_view> Next();

 private:
  // The next character that is not a space, or NUL at the end.
  char Peek();
  // Passes over what stands between records, and says whether another follows.
  absl::StatusOr<bool> SeekRecord();

  std::string_view text_;
  size_t offset_ = 0;
  bool in_array_ = false;
  bool at_start_ = true;
};

}  // namespace tabgen
