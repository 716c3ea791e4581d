#include "worker/codec/tokenizer.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <array>
#include <fstream>
#include <functional>
#include <pcre2.h>
#include <queue>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "nlohmann/json.hpp"

namespace tabgen {
namespace {

using Json = nlohmann::json;

// GPT-2's pattern, with `\s` spelled out: PCRE2's own also takes U+180E, which is no space.
constexpr std::string_view kWordPattern =
    R"('s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\p{White_Space}\p{L}\p{N}]+)"
    R"(|\p{White_Space}+(?!\P{White_Space})|\p{White_Space}+)";

const pcre2_code* WordPattern() {
  static const pcre2_code* const pattern = [] {
    int error = 0;
    PCRE2_SIZE offset = 0;
    pcre2_code* code =
        pcre2_compile(reinterpret_cast<PCRE2_SPTR>(kWordPattern.data()), kWordPattern.size(),
                      PCRE2_UTF | PCRE2_MATCH_INVALID_UTF, &error, &offset, nullptr);
    pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);  // Matching falls back on the interpreter.
    return code;
  }();
  return pattern;
}

// Cuts text into the words within which tokens merge. Bytes that are not UTF-8 match nothing, and
// become words of their own.
std::vector<std::string_view> SplitWords(std::string_view text) {
  const std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> match(
      pcre2_match_data_create(1, nullptr), pcre2_match_data_free);
  const PCRE2_SIZE* bounds = pcre2_get_ovector_pointer(match.get());
  std::vector<std::string_view> words;
  while (!text.empty()) {
    size_t length = text.size();
    if (pcre2_match(WordPattern(), reinterpret_cast<PCRE2_SPTR>(text.data()), text.size(), 0, 0,
                    match.get(), nullptr) > 0) {
      length = bounds[0] > 0 ? bounds[0] : bounds[1];
    }
    words.push_back(text.substr(0, length));
    text.remove_prefix(length);
  }
  return words;
}

// The vocabulary spells a visible Latin-1 byte as itself, and the others as U+0100 and up.
std::array<std::string, 256> ByteSpellings() {
  std::array<std::string, 256> spellings;
  int next_substitute = 256;
  for (int byte = 0; byte < 256; ++byte) {
    const bool visible = (byte > 0x20 && byte < 0x7F) || (byte > 0xA0 && byte != 0xAD);
    const int code_point = visible ? byte : next_substitute++;
    if (code_point < 0x80) {
      spellings[byte] = {static_cast<char>(code_point)};
    } else {
      spellings[byte] = {static_cast<char>(0xC0 | code_point >> 6),
                         static_cast<char>(0x80 | (code_point & 0x3F))};
    }
  }
  return spellings;
}

// The `type` of one stage of the tokenizer, or `absent` if the file gives none.
std::string StageType(const Json& file, const char* stage, const char* absent) {
  const auto found = file.find(stage);
  return found == file.end() || found->is_null() ? absent : found->value("type", absent);
}

// Names the first thing in which the file differs from GPT-2's kind. Empty if there is none.
std::string UnsupportedPart(const Json& file) {
  // Old files, GPT-2's among them, leave the model's type out.
  if (std::string type = StageType(file, "model", "BPE"); type != "BPE") return "the model " + type;
  if (std::string type = StageType(file, "normalizer", ""); !type.empty()) {
    return "the normalizer " + type;
  }
  if (std::string type = StageType(file, "pre_tokenizer", "null"); type != "ByteLevel") {
    return "the pre-tokenizer " + type;
  }
  if (!file.at("pre_tokenizer").value("use_regex", true)) return "use_regex: false";
  if (file.at("model").value("ignore_merges", false)) return "ignore_merges";
  for (const char* affix : {"continuing_subword_prefix", "end_of_word_suffix"}) {
    const Json value = file.at("model").value(affix, Json());
    if (value.is_string() && !value.get_ref<const std::string&>().empty()) return affix;
  }
  return "";
}

}  // namespace

class Tokenizer::Rules {
 public:
  // Throws Json::exception if a key or a token is missing, or a value has the wrong type.
  explicit Rules(const Json& file)
      : add_prefix_space_(file.at("pre_tokenizer").value("add_prefix_space", false)) {
    const Json& vocabulary = file.at("model").at("vocab");
    const auto id = [&](const std::string& token) { return vocabulary.at(token).get<int32_t>(); };
    const std::array<std::string, 256> spellings = ByteSpellings();
    for (int byte = 0; byte < 256; ++byte) byte_ids_[byte] = id(spellings[byte]);

    using Pair = std::pair<std::string, std::string>;
    int32_t rank = 0;
    for (const Json& merge : file.at("model").at("merges")) {
      const auto [left, right] =
          merge.is_string() ? Pair(absl::StrSplit(merge.get_ref<const std::string&>(), ' '))
                            : merge.get<Pair>();
      merges_[{id(left), id(right)}] = {.rank = rank++, .id = id(left + right)};
    }
  }

  bool add_prefix_space() const { return add_prefix_space_; }

  // Applies the merge of lowest rank, leftmost first, until none is left. A heap keeps this
  // O(n log n), since a cell may be one very long word.
  void AppendWord(std::string_view word, std::vector<int32_t>& ids) const {
    const int size = static_cast<int>(word.size());
    std::vector<Piece> pieces(size);
    for (int i = 0; i < size; ++i) {
      pieces[i] = {.id = byte_ids_[static_cast<uint8_t>(word[i])], .before = i - 1, .after = i + 1};
    }
    const auto merge_at = [&](int left) -> const Merge* {
      if (left < 0 || pieces[left].after == size) return nullptr;
      const auto found = merges_.find({pieces[left].id, pieces[pieces[left].after].id});
      return found == merges_.end() ? nullptr : &found->second;
    };
    using Candidate = std::pair<int32_t, int>;  // A merge's rank, and its left piece.
    std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> candidates;
    const auto consider = [&](int left) {
      if (const Merge* merge = merge_at(left)) candidates.emplace(merge->rank, left);
    };

    for (int i = 0; i < size; ++i) consider(i);
    while (!candidates.empty()) {
      const auto [rank, left] = candidates.top();
      candidates.pop();
      const Merge* merge = merge_at(left);
      if (merge == nullptr || merge->rank != rank) continue;  // One of its pieces has changed.
      Piece& right = pieces[pieces[left].after];
      pieces[left].id = merge->id;
      pieces[left].after = std::exchange(right.after, size);  // `right` never merges again.
      if (pieces[left].after < size) pieces[pieces[left].after].before = left;
      consider(pieces[left].before);
      consider(left);
    }
    for (int i = 0; i < size; i = pieces[i].after) ids.push_back(pieces[i].id);
  }

 private:
  struct Merge {
    int32_t rank;
    int32_t id;
  };
  // A token in a doubly linked list, indexed by its first byte.
  struct Piece {
    int32_t id;
    int before;
    int after;
  };

  bool add_prefix_space_;
  std::array<int32_t, 256> byte_ids_{};
  absl::flat_hash_map<std::pair<int32_t, int32_t>, Merge> merges_;
};

absl::StatusOr<Tokenizer> Tokenizer::Load(const std::filesystem::path& tokenizer_json) {
  const std::string name = tokenizer_json.string();
  std::ifstream stream(tokenizer_json, std::ios::binary);
  if (!stream) return absl::NotFoundError(absl::StrCat("cannot open ", name));
  try {
    const Json file = Json::parse(stream);
    if (const std::string part = UnsupportedPart(file); !part.empty()) {
      return absl::UnimplementedError(absl::StrCat(
          name, " uses ", part, ". Choose a base model with GPT-2's byte-level BPE tokenizer."));
    }
    return Tokenizer(std::make_shared<const Rules>(file));
  } catch (const Json::exception& error) {
    return absl::InvalidArgumentError(absl::StrCat(
        name, " is not a valid tokenizer: ", error.what(), ". Fetch or save it again."));
  }
}

std::vector<int32_t> Tokenizer::Encode(std::string_view text) const {
  std::string prefixed;
  if (rules_->add_prefix_space() && !text.empty() && text.front() != ' ') {
    prefixed = absl::StrCat(" ", text);
    text = prefixed;
  }
  std::vector<int32_t> ids;
  for (const std::string_view word : SplitWords(text)) rules_->AppendWord(word, ids);
  return ids;
}

}  // namespace tabgen
