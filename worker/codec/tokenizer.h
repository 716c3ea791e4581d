// Text to token ids, as a checkpoint's tokenizer.json defines it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace tabgen {

// Byte-level BPE, as GPT-2 has it. Thread-safe.
class Tokenizer {
 public:
  // A tokenizer of another kind is refused by name.
  static absl::StatusOr<Tokenizer> Load(const std::filesystem::path& tokenizer_json);

  // Text that spells a special token is encoded as the plain text that it is.
  std::vector<int32_t> Encode(std::string_view text) const;
};

}  // namespace tabgen
