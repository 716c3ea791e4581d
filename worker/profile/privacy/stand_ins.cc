#include "worker/profile/privacy/stand_ins.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "worker/profile/privacy/bloom_filter.h"
#include "worker/profile/privacy/numbering.h"
#include "worker/profile/privacy/shapes.h"
#include "worker/profile/privacy/stable_hash.h"

namespace tabgen {
namespace {

constexpr size_t kMostPatterns = 64;
constexpr size_t kMostPatternsWithPrefixes = 4096;
// Unique cells should keep their width in a sample of this many times the input's rows.
constexpr double kRoomPerRow = 128;
// And a prefix should leave room for at least this many times.
constexpr double kRoomAfterPrefix = 16;
// The digits that name a card's network, and with a plus those of a phone number's country.
constexpr size_t kCardPrefix = 2;
constexpr size_t kPhonePrefix = 3;

std::optional<v1::Invention::Counter> CounterOf(const Vocabulary& vocabulary) {
  if (vocabulary.type != v1::COLUMN_TYPE_IDENTIFIER) return std::nullopt;
  std::vector<std::string_view> texts;
  Tally holders;
  for (const Value& value : vocabulary.values) {
    if (!value.is_protected) continue;
    texts.push_back(value.text);
    holders.Add(value.holder);
  }
  std::optional<v1::Invention::Counter> counter = FindCounter(texts);
  const bool has_text = counter && !(counter->prefix().empty() && counter->suffix().empty());
  return has_text && holders.count < vocabulary.rarity.threshold ? std::nullopt : counter;
}

// Whether a typical value has enough characters after `prefix` to tell apart `times` its rows.
bool LeavesRoom(const Vocabulary& vocabulary, size_t prefix, double times) {
  const Characters typical = SplitCharacters(vocabulary.values[vocabulary.values.size() / 2].text);
  double capacity = 1;
  for (size_t i = prefix; i < typical.size(); ++i) {
    if (KindOf(typical[i]) != CharacterKind::kMark) capacity *= 10;
  }
  return prefix == 0 || capacity >= times * static_cast<double>(vocabulary.cells->codes.size());
}

// What nearly any value of its type begins with is worth keeping, though it predicts nothing.
size_t CustomaryPrefix(const Vocabulary& vocabulary) {
  if (vocabulary.type == v1::COLUMN_TYPE_CARD) return kCardPrefix;
  const auto lacks_country = [](const Value& value) {
    return value.is_protected && !value.text.starts_with('+');
  };
  return vocabulary.type == v1::COLUMN_TYPE_PHONE &&
                 std::ranges::none_of(vocabulary.values, lacks_country)
             ? kPhonePrefix
             : 0;
}

// The patterns that become stand-ins come first.
struct Ranking {
  size_t prefix = 0;
  std::vector<PatternGroup> groups;
  size_t chosen = 0;
  // The share of the values that have a common pattern among them.
  double coverage = 0;
};

Ranking RankPatterns(const Vocabulary& vocabulary, size_t prefix, const Habits& habits) {
  Ranking ranking = {prefix, GroupByPattern(vocabulary.values,
                                            std::vector(vocabulary.values.size(), prefix), habits)};
  std::vector<PatternGroup>& groups = ranking.groups;
  std::ranges::stable_sort(groups, std::greater(),
                           [](const auto& group) { return group.values.size(); });
  const auto rare = std::ranges::stable_partition(groups, [&](const PatternGroup& group) {
    Tally holders;
    for (const Value* value : group.values) holders.Add(value->holder);
    return holders.count >= habits.least_holders;
  });
  ranking.chosen =
      std::min(groups.size() - rare.size(), prefix > 0 ? kMostPatternsWithPrefixes : kMostPatterns);
  int64_t covered = 0;
  for (size_t i = 0; i < ranking.chosen; ++i) covered += std::ssize(groups[i].values);
  ranking.coverage =
      static_cast<double>(covered) / static_cast<double>(vocabulary.protected_values);
  // Without a prefix, even a rare pattern holds only what is common.
  if (prefix == 0 && ranking.coverage < 0.5)
    ranking.chosen = std::min(groups.size(), kMostPatterns);
  return ranking;
}

// Takes the longest useful prefix that nearly all values share with enough others. One that
// determines a column is worth more: half of the values will do, and keys may have to widen for it.
Ranking ChoosePatterns(const Vocabulary& vocabulary, TellingPrefix telling, const Habits& habits) {
  const size_t longest = std::max(telling.best, CustomaryPrefix(vocabulary));
  const bool needs_room = vocabulary.type != v1::COLUMN_TYPE_CATEGORY;
  for (size_t prefix = longest; prefix > 0 && prefix + kLongestPrefix > longest; --prefix) {
    const bool is_exact = prefix == telling.exact;
    if (needs_room && !is_exact && !LeavesRoom(vocabulary, prefix, kRoomAfterPrefix)) continue;
    Ranking ranking = RankPatterns(vocabulary, prefix, habits);
    if (ranking.coverage >= (is_exact ? 0.5 : 0.95)) return ranking;
  }
  return RankPatterns(vocabulary, 0, habits);
}

void AvoidRealCells(const Vocabulary& vocabulary, const Habits& habits, const NameWords& name_words,
                    v1::Invention& invention) {
  std::vector<uint64_t> hashes;
  if (vocabulary.type == v1::COLUMN_TYPE_NAME || vocabulary.type == v1::COLUMN_TYPE_EMAIL) {
    for (const std::string& word : name_words) hashes.push_back(HashIgnoringCase(word));
  } else if (habits.is_prose && invention.unique()) {
    // An invented word that is also a fixed one would let two shapes spell the same cell.
    for (const Characters& word : habits.words)
      hashes.push_back(HashIgnoringCase(JoinCharacters(word)));
  }
  invention.set_avoids_words(!hashes.empty());
  // Identifiers may fill their pattern, and shunning the real ones would then give them away.
  if (vocabulary.type != v1::COLUMN_TYPE_IDENTIFIER || habits.is_prose) {
    const std::vector<uint64_t> cells = vocabulary.HashCells();
    hashes.insert(hashes.end(), cells.begin(), cells.end());
  }
  invention.set_real_cells(BloomFilter::Build(hashes));
}

}  // namespace

Replacements ChooseStandIns(const Vocabulary& vocabulary, TellingPrefix telling,
                            const NameWords& name_words, v1::Invention& invention) {
  Replacements replacements(vocabulary.cells->values.size());
  absl::flat_hash_set<uint64_t> kept;
  for (const Value& value : vocabulary.values) {
    if (!value.is_protected) kept.insert(HashIgnoringCase(value.text));
  }
  invention.set_key(HashText(vocabulary.cells->name));
  invention.set_unique(vocabulary.protected_values == vocabulary.protected_rows);
  if (std::optional<v1::Invention::Counter> counter = CounterOf(vocabulary)) {
    counter->set_stand_in(ClaimStandIn(
        SplitCharacters(counter->prefix()) + kDigitMask + SplitCharacters(counter->suffix()),
        kept));
    for (const Value& value : vocabulary.values) {
      if (value.is_protected) replacements[value.code] = counter->stand_in();
    }
    *invention.mutable_counter() = *std::move(counter);
    return replacements;
  }

  const Habits habits =
      FindHabits(vocabulary.values, vocabulary.rarity.threshold, /*needs_few_words=*/true);
  const auto [prefix, groups, chosen, coverage] = ChoosePatterns(vocabulary, telling, habits);
  // Labels that are all different, such as a small table's postcodes, are so by accident.
  if (vocabulary.type == v1::COLUMN_TYPE_CATEGORY &&
      !LeavesRoom(vocabulary, prefix, kRoomAfterPrefix)) {
    invention.set_unique(false);
  }
  const double room =
      invention.unique() ? kRoomPerRow * static_cast<double>(vocabulary.cells->codes.size()) : 0;
  AddShapes(std::span(groups).first(chosen), habits, room, std::move(kept), invention);
  AvoidRealCells(vocabulary, habits, name_words, invention);
  for (size_t group = 0; group < groups.size(); ++group) {
    for (const Value* value : groups[group].values) {
      // Another prefix would not fit the rest of the row, but another mere pattern does.
      const size_t shape = group < chosen ? group : HashBelow(MixHash(0, value->code), chosen);
      replacements[value->code] = group >= chosen && prefix > 0
                                      ? WithheldMark(*value)
                                      : invention.shapes(static_cast<int>(shape)).stand_in();
    }
  }
  return replacements;
}

}  // namespace tabgen
