// Takes JSON records apart into places, with simdjson.
#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

#include "absl/status/status.h"

#include "core/nested/place.h"
#include "core/read_limits.h"

namespace tabgen {

class RecordParser {
 public:
  // The bytes after the text that the parser may read.
  static constexpr size_t kPadding = 64;

  // `text` is the whole file. It and `records` must outlive the parser.
  RecordParser(std::string_view text, const ReadLimits& limits, Place& records);
  ~RecordParser();

  // Adds an object that lies in the text. Too many keys or cells are RESOURCE_EXHAUSTED.
  absl::Status Add(std::string_view record);

 private:
  class Walker;

  std::unique_ptr<Walker> walker_;
};

}  // namespace tabgen
