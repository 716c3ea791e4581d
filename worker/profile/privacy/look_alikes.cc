#include "worker/profile/privacy/look_alikes.h"

#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"

#include "worker/profile/privacy/inventor.h"
#include "worker/profile/privacy/shapes.h"
#include "worker/profile/privacy/stable_hash.h"

namespace tabgen {
namespace {

// Shorter prefixes that are tried for a value whose own is rare.
constexpr size_t kMostBackOff = 4;
// Shorter texts turn up inside others all the time, and longer ones never by chance.
constexpr size_t kShortestTelling = 4;
constexpr size_t kLongestTelling = 64;
// A pattern's fixed text may itself contain a rare value, and then all candidates do.
constexpr int kMostTries = 64;

// For each value, the length of its longest prefix that is shared.
std::vector<size_t> SharedPrefixes(const Vocabulary& vocabulary, size_t prefix) {
  std::vector<size_t> lengths(vocabulary.values.size());
  for (size_t length = prefix; length > 0 && length + kMostBackOff >= prefix; --length) {
    const std::vector<bool> shared = vocabulary.AreShared([&](const Value& value) {
      return JoinCharacters(SplitCharacters(value.text).substr(0, length));
    });
    for (size_t i = 0; i < lengths.size(); ++i) {
      if (shared[i]) lengths[i] = std::max(lengths[i], length);
    }
  }
  return lengths;
}

// Nothing invented looks like punctuation.
bool IsAllMarks(std::string_view text) {
  return std::ranges::all_of(SplitCharacters(text), [](char32_t character) {
    return KindOf(character) == CharacterKind::kMark;
  });
}

// Finds real texts inside invented ones.
class Echoes {
 public:
  Echoes(const Vocabulary& vocabulary, const NameWords& name_words) : name_words_(name_words) {
    for (const Value& value : vocabulary.values) {
      const std::string text = absl::AsciiStrToLower(absl::StripAsciiWhitespace(value.text));
      if (value.is_protected && text.size() >= kShortestTelling && text.size() <= kLongestTelling) {
        lengths_.insert(text.size());
        texts_.insert(text);
      }
    }
  }

  bool AreIn(std::string_view candidate, v1::ColumnType type) const {
    const std::string lower = absl::AsciiStrToLower(candidate);
    for (const size_t length : lengths_) {
      for (size_t begin = 0; begin + length <= lower.size(); ++begin) {
        if (texts_.contains(std::string_view(lower).substr(begin, length))) return true;
      }
    }
    return IsPersonal(type) && std::ranges::any_of(WordsOf(lower), [&](const std::string& word) {
             return name_words_.contains(word);
           });
  }

 private:
  const NameWords& name_words_;
  absl::flat_hash_set<std::string> texts_;
  std::set<size_t> lengths_;
};

}  // namespace

Replacements InventLookAlikes(const Vocabulary& vocabulary, size_t prefix,
                              const NameWords& name_words) {
  const Habits habits =
      FindHabits(vocabulary.values, vocabulary.rarity.threshold, /*needs_few_words=*/false);
  const std::vector<PatternGroup> groups =
      GroupByPattern(vocabulary.values, SharedPrefixes(vocabulary, prefix), habits);
  v1::Invention invention;
  invention.set_unique(true);
  AddShapes(groups, habits, /*room=*/0, /*taken=*/{}, invention);
  const Inventor inventor(invention);
  const Echoes echoes(vocabulary, name_words);
  const std::vector<uint64_t> hashes = vocabulary.HashCells();
  const absl::flat_hash_set<uint64_t> real(hashes.begin(), hashes.end());
  // Only somebody who has the whole column can tell which value got which look-alike.
  uint64_t seed = HashText(vocabulary.cells->name);
  for (const uint64_t hash : hashes) seed = MixHash(seed, hash);

  Replacements replacements(hashes.size());
  absl::flat_hash_set<uint64_t> used;
  for (int32_t shape = 0; shape < std::ssize(groups); ++shape) {
    const uint64_t capacity = CapacityOf(invention, shape);
    const bool may_be_real =
        vocabulary.type == v1::COLUMN_TYPE_IDENTIFIER && capacity < 3 * groups[shape].values.size();
    uint64_t number = 0;
    for (const Value* value : groups[shape].values) {
      const bool may_withhold = value->type == v1::COLUMN_TYPE_CATEGORY && vocabulary.kept_rows > 0;
      std::string& text = replacements[value->code].emplace();
      for (int tries = 0;; ++tries) {
        if (may_withhold &&
            (number >= capacity || tries == kMostTries || IsAllMarks(value->text))) {
          text = WithheldMark(*value);
          break;
        }
        text.clear();
        inventor.Append(invention.shapes(shape).stand_in(), seed, static_cast<int64_t>(number++),
                        text);
        const uint64_t hash = HashIgnoringCase(text);
        const bool is_new =
            may_be_real ||
            (!real.contains(hash) && (tries >= kMostTries || !echoes.AreIn(text, value->type)));
        if (is_new && used.insert(hash).second) break;
      }
    }
  }
  return replacements;
}

}  // namespace tabgen
