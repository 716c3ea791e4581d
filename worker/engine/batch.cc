#include "worker/engine/batch.h"

#include <algorithm>
#include <random>

namespace tabgen {

Batcher::Batcher(const NetworkOptions& network) : shuffled_(network.shuffled) {
  for (const Slot& slot : network.slots) {
    is_part_.push_back(slot.is_part);
    if (network.spelled) tries_.emplace_back(slot);
    if (network.pretrained.empty()) lotteries_.emplace_back(slot);
  }
}

int64_t Batcher::Positions(std::span<const Choice> row) const {
  if (tries_.empty()) return std::ssize(row);
  int64_t positions = 0;
  for (const auto [slot, symbol] : row) positions += std::ssize(tries_[slot].Spell(symbol));
  return positions;
}

Batch Batcher::Make(const Sequences& sequences, std::span<const int64_t> rows,
                    std::optional<uint64_t> seed) const {
  Batch batch = {.targets = std::vector<Batch::Targets>(is_part_.size())};
  for (Batch::Targets& targets : batch.targets) {
    targets.nodes.reserve(rows.size());
    targets.symbols.reserve(rows.size());
  }
  std::vector<Choice> shuffled;
  for (const int64_t index : rows) {
    std::span<const Choice> row = sequences[index];
    if (shuffled_ && seed) row = shuffled = Shuffled(row, *seed + index);
    Prefix prefix;
    for (const Choice choice : row) {
      prefix = tries_.empty() ? AddSymbol(prefix, choice, batch) : AddTokens(prefix, choice, batch);
    }
    batch.last_nodes.push_back(prefix.parent);
  }
  batch.tree.Seal(0);
  if (!seed) return batch;
  std::mt19937_64 random(*seed + rows.front());
  for (size_t slot = 0; slot < lotteries_.size(); ++slot) {
    batch.targets[slot].rivals = lotteries_[slot].Draw(random);
  }
  return batch;
}

std::vector<Choice> Batcher::Shuffled(std::span<const Choice> row, uint64_t seed) const {
  // Lists' items follow all of a record's own cells, and cannot come before their lengths.
  std::vector<Choice> shuffled(row.begin(), row.end());
  const auto parts =
      std::ranges::find_if(shuffled, [&](Choice choice) { return is_part_[choice.slot]; });
  std::shuffle(shuffled.begin(), parts, std::mt19937_64(seed));
  return shuffled;
}

Prefix Batcher::AddSymbol(Prefix prefix, Choice choice, Batch& batch) {
  prefix.next_slot = choice.slot;
  const int32_t node = batch.tree.Add(prefix);
  batch.targets[choice.slot].nodes.push_back(node);
  batch.targets[choice.slot].symbols.push_back(choice.symbol);
  return {.parent = node, .symbol = choice.symbol};
}

Prefix Batcher::AddTokens(Prefix prefix, Choice choice, Batch& batch) const {
  const TokenTrie& trie = tries_[choice.slot];
  const TokenTrie::Node* fork = &trie.root();
  for (int32_t depth = 0; const int32_t letter : trie.Spell(choice.symbol)) {
    if (depth++ == fork->depth) {
      prefix = AddSymbol(prefix, {choice.slot, letter}, batch);
      batch.targets[choice.slot].options.emplace_back(fork->letters);
      fork = &trie.Child(*fork, letter);
    } else {
      prefix.next_slot = choice.slot;
      prefix = {.parent = batch.tree.Add(prefix), .symbol = letter};
    }
  }
  return prefix;
}

}  // namespace tabgen
