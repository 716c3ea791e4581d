// A slot's symbols spelled in tokens, as a tree that forks only where they differ. All tokens
// between two forks are forced: they cost no head in training, and no step of their own in
// decoding.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "worker/engine/sequences.h"

namespace tabgen {

// A letter is an index into the tokens that the slot uses. Thread-safe.
class TokenTrie {
 public:
  struct Node {
    // The symbols that pass through it, in rising order. They share their first `depth` letters.
    std::vector<int32_t> symbols;
    int32_t depth = 0;
    // The letters that can come next, in rising order, and the node that each leads to. Empty where
    // the symbols end, as several do if they are spelled alike.
    std::vector<int32_t> letters;
    std::vector<int32_t> children;
  };

  // No symbol's tokens may be the mere beginning of another's.
  explicit TokenTrie(const Slot& slot);

  // The pretrained model's token for each letter.
  const std::vector<int32_t>& tokens() const { return tokens_; }
  // The letters of the slot's name, and then those of the symbol.
  std::span<const int32_t> Spell(int32_t symbol) const { return spellings_[symbol]; }

  const Node& root() const { return nodes_.front(); }
  const Node& Child(const Node& node, int32_t letter) const;

 private:
  std::vector<int32_t> tokens_;
  std::vector<std::vector<int32_t>> spellings_;
  std::vector<Node> nodes_;
};

}  // namespace tabgen
