// Turns a text file's bytes into UTF-8.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

#include "core/read_limits.h"

namespace tabgen {

// Whether the bytes are UTF-8 without NUL, which is what UTF-16 and binary files are full of.
bool IsText(std::string_view bytes);

// INVALID_ARGUMENT that names the line on which `text[offset]` stands.
absl::Status LineError(std::string_view text, size_t offset, std::string_view problem);

absl::StatusOr<std::string> Gunzip(std::string_view packed, const ReadLimits& limits);

// Converts from `encoding`, if one is named, and refuses all that is not text then. Drops a byte
// order mark, and ends the last line.
absl::StatusOr<std::string> DecodeText(std::string bytes, const std::string& encoding);

}  // namespace tabgen
