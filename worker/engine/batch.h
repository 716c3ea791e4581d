// Rows laid out for one forward pass.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "worker/engine/prefix_tree.h"
#include "worker/engine/rivals.h"
#include "worker/engine/sequences.h"
#include "worker/engine/token_trie.h"
#include "worker/engine/train_options.h"

namespace tabgen {

struct Batch {
  // The predictions of one slot: the node that makes each, and the right answer.
  struct Targets {
    std::vector<int32_t> nodes;
    std::vector<int32_t> symbols;
    // In a text encoding, the letters that each one chooses among.
    std::vector<std::span<const int32_t>> options;
    // If there are any, the loss is estimated from these.
    Rivals rivals;
  };

  PrefixTree tree;
  // For each row.
  std::vector<int32_t> last_nodes;
  // For each slot.
  std::vector<Targets> targets;
};

// Thread-safe.
class Batcher {
 public:
  explicit Batcher(const NetworkOptions& network);

  // For each slot in a text encoding, and otherwise empty.
  const std::vector<TokenTrie>& tries() const { return tries_; }

  int64_t Positions(std::span<const Choice> row) const;

  // The batch of the given `rows`, which must not outlive this. A training batch has a `seed`,
  // which decides the rivals and the order within shuffled rows. Without one, rows keep their
  // order.
  Batch Make(const Sequences& sequences, std::span<const int64_t> rows,
             std::optional<uint64_t> seed = {}) const;

 private:
  std::vector<Choice> Shuffled(std::span<const Choice> row, uint64_t seed) const;
  // Both return the prefix that ends with `choice`.
  static Prefix AddSymbol(Prefix prefix, Choice choice, Batch& batch);
  Prefix AddTokens(Prefix prefix, Choice choice, Batch& batch) const;

  bool shuffled_;
  // For each slot.
  std::vector<bool> is_part_;
  std::vector<TokenTrie> tries_;
  // Empty beside a pretrained backbone, which costs far more than any head.
  std::vector<RivalLottery> lotteries_;
};

}  // namespace tabgen
