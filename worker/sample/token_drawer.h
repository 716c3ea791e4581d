// The text encodings: a cell is drawn token by token, among those that lead to an allowed value.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "tabgen/v1/method.pb.h"
#include "worker/engine/decoder.h"
#include "worker/engine/sequences.h"
#include "worker/engine/token_trie.h"
#include "worker/sample/cell_drawer.h"

namespace tabgen {

// The slot that a spelling describes. Its symbols are the column's pieces.
Slot SpelledSlot(const v1::ColumnSpelling& spelling);

// Only a fork between allowed values takes a step of the network. Ignores tilts.
class TokenDrawer final : public CellDrawer {
 public:
  // `tries`, one for each slot, and `draws` must outlive the drawer. With `real_first`, slot 0
  // follows the input's frequencies and not the network.
  TokenDrawer(std::unique_ptr<Decoder> decoder, std::span<const TokenTrie> tries,
              const Draws& draws, bool real_first)
      : decoder_(std::move(decoder)), tries_(tries), draws_(draws), real_first_(real_first) {}

  absl::Status Draw(std::span<CellRequest> requests) override;
  void Reset() override { decoder_->Reset(); }

 private:
  // A request on its way down its slot's trie.
  struct Walk {
    CellRequest* request;
    const TokenTrie* trie;
    const TokenTrie::Node* node;
    // The request's draw, of which each fork uses up a part.
    double u;
    // The letters so far.
    int32_t depth = 0;
  };
  // Rows of the input that a branch leads to: all, those that the facts allow, and those of them
  // that the evidence leaves.
  struct Branch {
    void Add(int32_t piece, const CellRequest& request);

    double rows = 0;
    double allowed = 0;
    double wanted = 0;
  };

  // Goes on to the next fork that needs the network. Returns false if the cell is drawn instead.
  bool Advance(Walk& walk);
  // Sets `branches_` to those of the walk's node: its children, or at an end its values.
  void FindBranches(const Walk& walk);
  // Draws one of `branches_`. Without `probabilities`, each is as likely as it was frequent.
  size_t Choose(Walk& walk, std::span<const float> probabilities);
  // `node` is the decoder's for the walk's prefix.
  static void TakeBranch(Walk& walk, size_t branch, int32_t node);
  void DrawWithinValue(Walk& walk, int32_t piece);

  std::unique_ptr<Decoder> decoder_;
  std::span<const TokenTrie> tries_;
  const Draws& draws_;
  bool real_first_;
  std::vector<Branch> branches_;
  std::vector<double> weights_;
  Allowed within_;
  CellDistribution distribution_;
};

}  // namespace tabgen
