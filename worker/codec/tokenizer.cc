#include "worker/codec/tokenizer.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <queue>
#include <stdexcept>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "nlohmann/json.hpp"
#include "utf8proc.h"

#include "worker/codec/word_pattern.h"

namespace tabgen {
namespace {

using Json = nlohmann::json;

constexpr std::string_view kGpt2Words =
    R"('s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+)";
// Stands for a byte that the vocabulary lacks.
constexpr int32_t kNoToken = -1;

// Text that is not UTF-8 stays as it is.
std::string Composed(std::string_view text) {
  utf8proc_uint8_t* bytes = nullptr;
  const utf8proc_ssize_t size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &bytes,
                   static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE));
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(bytes, std::free);
  return size < 0 ? std::string(text) : std::string(bytes, bytes + size);
}

// The vocabulary spells a visible Latin-1 byte as itself, and the others as U+0100 and up.
std::array<std::string, 256> ByteSpellings() {
  std::array<std::string, 256> spellings;
  int next_substitute = 256;
  for (int byte = 0; byte < 256; ++byte) {
    const bool visible = (byte > 0x20 && byte < 0x7F) || (byte > 0xA0 && byte != 0xAD);
    std::array<utf8proc_uint8_t, 4> utf8 = {};
    const auto size = utf8proc_encode_char(visible ? byte : next_substitute++, utf8.data());
    spellings[byte].assign(utf8.begin(), utf8.begin() + size);
  }
  return spellings;
}

// The `type` of one stage of the tokenizer, or `absent` if the file gives none.
std::string StageType(const Json& file, const char* stage, const char* absent) {
  const auto found = file.find(stage);
  return found == file.end() || found->is_null() ? absent : found->value("type", absent);
}

// The pre-tokenizer's steps, in order.
Json StepsOf(const Json& file) {
  const Json stage = file.value("pre_tokenizer", Json());
  if (StageType(file, "pre_tokenizer", "") == "Sequence") return stage.at("pretokenizers");
  return stage.is_null() ? Json::array() : Json::array({stage});
}

// The pattern whose matches a step makes words of. Empty if it is no such step.
std::string PatternOf(const Json& step) {
  const std::string type = step.at("type");
  if (type == "ByteLevel" && step.value("use_regex", true)) return std::string(kGpt2Words);
  if (type == "Digits") return step.value("individual_digits", false) ? R"(\p{N})" : R"(\p{N}+)";
  const bool isolates =
      type == "Split" && step.at("behavior") == "Isolated" && !step.value("invert", false);
  return isolates ? step.at("pattern").value("Regex", "") : "";
}

// Names the first thing that makes the file other than byte-level BPE. Empty if there is none.
std::string UnsupportedPart(const Json& file) {
  // Old files, GPT-2's among them, leave the model's type out.
  if (std::string type = StageType(file, "model", "BPE"); type != "BPE") return "the model " + type;
  if (file.at("model").value("byte_fallback", false)) return "SentencePiece's byte_fallback";
  if (std::string type = StageType(file, "normalizer", "NFC"); type != "NFC") {
    return "the normalizer " + type;
  }
  const Json steps = StepsOf(file);
  for (const Json& step : steps) {
    const std::string type = step.at("type");
    const bool is_known = &step == &steps.back() ? type == "ByteLevel"
                                                 : type != "ByteLevel" && !PatternOf(step).empty();
    if (!is_known) return "the pre-tokenizer " + type;
  }
  if (steps.empty()) return "no pre-tokenizer";
  for (const char* affix : {"continuing_subword_prefix", "end_of_word_suffix"}) {
    const Json value = file.at("model").value(affix, Json());
    if (value.is_string() && !value.get_ref<const std::string&>().empty()) return affix;
  }
  return "";
}

}  // namespace

class Tokenizer::Rules {
 public:
  // Throws if a key or a token is missing, a value has the wrong type, or a pattern is invalid.
  explicit Rules(const Json& file) : composes_(StageType(file, "normalizer", "") == "NFC") {
    for (const Json& step : StepsOf(file)) {
      if (const std::string pattern = PatternOf(step); !pattern.empty()) {
        patterns_.emplace_back(pattern);
      }
      add_prefix_space_ = step.value("add_prefix_space", false);
    }
    for (const Json& token : file.value("added_tokens", Json::array())) {
      const std::string text = token.at("content");
      if (!text.empty() && !token.value("special", true))
        added_.emplace_back(text, IdOf(token.at("id")));
    }
    std::ranges::sort(added_, std::greater());

    const Json& vocabulary = file.at("model").at("vocab");
    const auto id = [&](const std::string& token) { return IdOf(vocabulary.at(token)); };
    for (int byte = 0; byte < 256; ++byte) {
      byte_ids_[byte] = vocabulary.contains(spellings_[byte]) ? id(spellings_[byte]) : kNoToken;
    }
    // Text encodings need at least these.
    for (const char byte : {' ', ','}) id(spellings_[byte]);
    if (file.at("model").value("ignore_merges", false)) {
      for (const auto& [token, number] : vocabulary.items()) whole_words_[token] = IdOf(number);
    }

    using Pair = std::pair<std::string, std::string>;
    int32_t rank = 0;
    for (const Json& merge : file.at("model").at("merges")) {
      const auto [left, right] =
          merge.is_string() ? Pair(absl::StrSplit(merge.get_ref<const std::string&>(), ' '))
                            : merge.get<Pair>();
      merges_[{id(left), id(right)}] = {.rank = rank++, .id = id(left + right)};
    }
  }

  std::vector<int32_t> Encode(std::string_view raw) const {
    const std::string text = composes_ ? Composed(raw) : std::string(raw);
    std::vector<int32_t> ids;
    size_t plain = 0;
    for (size_t at = 0; at < text.size();) {
      const auto added = std::ranges::find_if(added_, [&](const auto& token) {
        return std::string_view(text).substr(at).starts_with(token.first);
      });
      if (added == added_.end()) {
        ++at;
        continue;
      }
      AppendText(text.substr(plain, at - plain), ids);
      ids.push_back(added->second);
      plain = at += added->first.size();
    }
    AppendText(text.substr(plain), ids);
    return ids;
  }

 private:
  static int32_t IdOf(const Json& number) {
    if (const auto id = number.get<int32_t>(); id >= 0) return id;
    throw std::invalid_argument("a token's id is negative");
  }

  void AppendText(std::string text, std::vector<int32_t>& ids) const {
    if (text.empty()) return;
    if (add_prefix_space_ && text.front() != ' ') text.insert(0, " ");
    std::vector<std::string_view> words = {text};
    for (const WordPattern& pattern : patterns_) words = pattern.Split(words);
    for (const std::string_view word : words) {
      if (!AppendWholeWord(word, ids)) AppendMerged(word, ids);
    }
  }

  bool AppendWholeWord(std::string_view word, std::vector<int32_t>& ids) const {
    if (whole_words_.empty()) return false;
    std::string spelled;
    for (const char byte : word) spelled += spellings_[static_cast<uint8_t>(byte)];
    const auto found = whole_words_.find(spelled);
    if (found != whole_words_.end()) ids.push_back(found->second);
    return found != whole_words_.end();
  }

  // Applies the merge of lowest rank, leftmost first, until none is left. A heap keeps this
  // O(n log n), since a cell may be one very long word.
  void AppendMerged(std::string_view word, std::vector<int32_t>& ids) const {
    std::vector<Piece> pieces;
    int size = 0;
    for (const char byte : word) {
      const int32_t id = byte_ids_[static_cast<uint8_t>(byte)];
      if (id == kNoToken) continue;
      pieces.push_back({.id = id, .before = size - 1, .after = size + 1});
      ++size;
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

  bool composes_;
  bool add_prefix_space_ = false;
  std::vector<WordPattern> patterns_;
  // Those that are not special. A token comes before any that it begins with.
  std::vector<std::pair<std::string, int32_t>> added_;
  std::array<std::string, 256> spellings_ = ByteSpellings();
  // The vocabulary, if a word that is in it skips the merges.
  absl::flat_hash_map<std::string, int32_t> whole_words_;
  std::array<int32_t, 256> byte_ids_{};
  absl::flat_hash_map<std::pair<int32_t, int32_t>, Merge> merges_;
};

absl::StatusOr<Tokenizer> Tokenizer::Load(const std::filesystem::path& tokenizer_json) {
  const std::string name = "the base model's " + tokenizer_json.filename().string();
  std::ifstream stream(tokenizer_json, std::ios::binary);
  if (!stream) return absl::NotFoundError(absl::StrCat("cannot open ", name));
  try {
    const Json file = Json::parse(stream);
    if (const std::string part = UnsupportedPart(file); !part.empty()) {
      return absl::UnimplementedError(
          absl::StrCat(name, " uses ", part,
                       ". Choose one with byte-level BPE, as GPT-2, Pythia and Llama 3 have."));
    }
    return Tokenizer(std::make_shared<const Rules>(file));
  } catch (const std::exception& error) {
    return absl::InvalidArgumentError(absl::StrCat(
        name, " is not a valid tokenizer: ", error.what(), ". Fetch or save it again."));
  }
}

std::vector<int32_t> Tokenizer::Encode(std::string_view text) const { return rules_->Encode(text); }

}  // namespace tabgen
