#include "worker/engine/token_trie.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "absl/container/flat_hash_map.h"

namespace tabgen {

TokenTrie::TokenTrie(const Slot& slot) : nodes_(1) {
  absl::flat_hash_map<int32_t, int32_t> letters;
  for (const Symbol& symbol : slot.symbols) {
    std::vector<int32_t>& spelling = spellings_.emplace_back(slot.tokens);
    spelling.insert(spelling.end(), symbol.tokens.begin(), symbol.tokens.end());
    for (int32_t& token : spelling) {
      const auto [entry, is_new] = letters.try_emplace(token, tokens_.size());
      if (is_new) tokens_.push_back(token);
      token = entry->second;
    }
  }

  nodes_[0].symbols.resize(spellings_.size());
  std::iota(nodes_[0].symbols.begin(), nodes_[0].symbols.end(), 0);
  for (size_t index = 0; index < nodes_.size(); ++index) {
    Node node = std::move(nodes_[index]);
    std::span<const int32_t> shared = Spell(node.symbols[0]);
    for (const int32_t symbol : node.symbols) {
      shared = {shared.begin(), std::ranges::mismatch(shared, Spell(symbol)).in1};
    }
    node.depth = static_cast<int32_t>(shared.size());
    std::map<int32_t, std::vector<int32_t>> branches;
    for (const int32_t symbol : node.symbols) {
      if (Spell(symbol).size() > shared.size()) {
        branches[Spell(symbol)[node.depth]].push_back(symbol);
      }
    }
    for (auto& [letter, symbols] : branches) {
      node.letters.push_back(letter);
      node.children.push_back(static_cast<int32_t>(nodes_.size()));
      nodes_.push_back({.symbols = std::move(symbols)});
    }
    nodes_[index] = std::move(node);
  }
}

const TokenTrie::Node& TokenTrie::Child(const Node& node, int32_t letter) const {
  return nodes_[node.children[std::ranges::lower_bound(node.letters, letter) -
                              node.letters.begin()]];
}

}  // namespace tabgen
