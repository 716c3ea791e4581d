// Cuts text into the words within which a tokenizer's tokens merge.
#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

struct pcre2_real_code_8;

namespace tabgen {

// Thread-safe.
class WordPattern {
 public:
  // Throws std::invalid_argument unless `regex` is a regular expression.
  explicit WordPattern(std::string_view regex);

  // Each match becomes a word, and so does whatever lies between two, such as bytes that are not
  // UTF-8.
  std::vector<std::string_view> Split(std::span<const std::string_view> texts) const;

 private:
  std::shared_ptr<pcre2_real_code_8> code_;
};

}  // namespace tabgen
