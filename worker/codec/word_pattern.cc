#include "worker/codec/word_pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdexcept>
#include <string>

#include "absl/strings/str_replace.h"

namespace tabgen {

WordPattern::WordPattern(std::string_view regex) {
  // PCRE2's own `\s` also takes U+180E, which is no space.
  const std::string pattern = absl::StrReplaceAll(
      regex,
      {{R"(\\)", R"(\\)"}, {R"(\s)", R"(\p{White_Space})"}, {R"(\S)", R"(\P{White_Space})"}});
  int error = 0;
  PCRE2_SIZE offset = 0;
  code_ = {pcre2_compile(reinterpret_cast<PCRE2_SPTR>(pattern.data()), pattern.size(),
                         PCRE2_UTF | PCRE2_UCP | PCRE2_MATCH_INVALID_UTF | PCRE2_NEVER_BACKSLASH_C,
                         &error, &offset, nullptr),
           pcre2_code_free};
  if (code_ == nullptr) throw std::invalid_argument("its pattern is no regular expression");
  pcre2_jit_compile(code_.get(), PCRE2_JIT_COMPLETE);  // Matching falls back on the interpreter.
}

std::vector<std::string_view> WordPattern::Split(std::span<const std::string_view> texts) const {
  const std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> match(
      pcre2_match_data_create(1, nullptr), pcre2_match_data_free);
  const PCRE2_SIZE* bounds = pcre2_get_ovector_pointer(match.get());
  std::vector<std::string_view> words;
  for (std::string_view text : texts) {
    while (!text.empty()) {
      size_t length = text.size();
      // 0 is a match too, of a pattern that has groups.
      if (pcre2_match(code_.get(), reinterpret_cast<PCRE2_SPTR>(text.data()), text.size(), 0,
                      PCRE2_NOTEMPTY, match.get(), nullptr) >= 0) {
        length = bounds[0] > 0 ? bounds[0] : bounds[1];
      }
      words.push_back(text.substr(0, length));
      text.remove_prefix(length);
    }
  }
  return words;
}

}  // namespace tabgen
