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

// Whether a typical value has enough characters after `prefix` to tell all rows apart.
bool LeavesRoom(const Vocabulary& vocabulary, size_t prefix) {
  const Characters typical = SplitCharacters(vocabulary.values[vocabulary.values.size() / 2].text);
  double capacity = 1;
  for (size_t i = prefix; i < typical.size(); ++i) {
    if (KindOf(typical[i]) != CharacterKind::kMark) capacity *= 10;
  }
  return prefix == 0 || capacity >= static_cast<double>(vocabulary.cells->codes.size());
}

// What nearly any value of its type begins with is worth keeping, though it predicts nothing.
size_t CustomaryPrefix(const Vocabulary& vocabulary) {
  if (vocabulary.type == v1::COLUMN_TYPE_CARD) return kCardPrefix;
  const bool has_country = vocabulary.values.front().text.starts_with('+');
  return vocabulary.type == v1::COLUMN_TYPE_PHONE && has_country ? kPhonePrefix : 0;
}

// The patterns that become stand-ins come first.
struct Ranking {
  std::vector<PatternGroup> groups;
  size_t chosen = 0;
  // Whether the chosen patterns have at least half of the values.
  bool covers_most = false;
};

Ranking RankPatterns(const Vocabulary& vocabulary, size_t prefix, const Habits& habits) {
  Ranking ranking = {
      GroupByPattern(vocabulary.values, std::vector(vocabulary.values.size(), prefix), habits)};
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
  ranking.covers_most = 2 * covered >= vocabulary.protected_values;
  // Without a prefix, even a rare pattern holds only what is common.
  if (prefix == 0 && !ranking.covers_most) ranking.chosen = std::min(groups.size(), kMostPatterns);
  return ranking;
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
    counter->set_stand_in(ClaimStandIn(SplitCharacters(counter->prefix()) + char32_t{kDigitMask} +
                                           SplitCharacters(counter->suffix()),
                                       kept));
    for (const Value& value : vocabulary.values) {
      if (value.is_protected) replacements[value.code] = counter->stand_in();
    }
    *invention.mutable_counter() = *std::move(counter);
    return replacements;
  }

  // Where a prefix leaves too little room, labels give up being unique. Keys widen instead, but
  // only for a prefix that determines a column.
  size_t prefix = std::max(telling.best, CustomaryPrefix(vocabulary));
  if (invention.unique() && !LeavesRoom(vocabulary, prefix)) {
    if (vocabulary.type == v1::COLUMN_TYPE_CATEGORY) invention.set_unique(false);
    while (invention.unique() && prefix > telling.exact && !LeavesRoom(vocabulary, prefix))
      --prefix;
  }
  const Habits habits =
      FindHabits(vocabulary.values, vocabulary.rarity.threshold, /*needs_few_words=*/true);
  Ranking ranking = RankPatterns(vocabulary, prefix, habits);
  while (prefix > 0 && !ranking.covers_most)
    ranking = RankPatterns(vocabulary, prefix /= 2, habits);

  const auto& [groups, chosen, covers_most] = ranking;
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
