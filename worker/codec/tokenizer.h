// Text to token ids, as a checkpoint's tokenizer.json defines it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"

namespace tabgen {

// Byte-level BPE, as GPT-2, Pythia, SmolLM2 and Llama 3 have it. Thread-safe, and cheap to copy.
class Tokenizer {
 public:
  // A tokenizer of another kind is refused by name.
  static absl::StatusOr<Tokenizer> Load(const std::filesystem::path& tokenizer_json);

  // Text that spells a special token, such as <|endoftext|>, is encoded as the plain text that it
  // is. Every byte that the vocabulary has is encoded, also where the text is not UTF-8.
  std::vector<int32_t> Encode(std::string_view text) const;

 private:
  class Rules;

  explicit Tokenizer(std::shared_ptr<const Rules> rules) : rules_(std::move(rules)) {}

  std::shared_ptr<const Rules> rules_;
};

}  // namespace tabgen
