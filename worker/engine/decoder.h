// Predicts one position at a time, for many rows.
#pragma once

#include <cstdint>
#include <limits>
#include <span>

#include "worker/engine/prefix_tree.h"

namespace tabgen {

struct Prediction {
  // The `parent` for this row's next step. It stays valid until Reset().
  int32_t node = 0;
  // For each of the slot's symbols. Valid until the next call of the decoder.
  std::span<const float> probabilities;
};

// Keeps the keys and values of every prefix that it has seen. A row is only a node's number, so
// to fork a row is to use its node twice, and to drop one is to leave it out. Not thread-safe.
class Decoder {
 public:
  virtual ~Decoder() = default;

  // Returns a prediction for each prefix. Equal prefixes are computed once.
  virtual std::span<const Prediction> Step(std::span<const Prefix> prefixes) = 0;

  // Returns the node of a prefix after which the symbol is known, so that no prediction is needed.
  // A decoder may put its work off until the next Step, and then does all of it in one pass.
  virtual int32_t Pass(Prefix prefix) { return Step({&prefix, 1}).front().node; }

  // How many rows are best taken from their start to their end before the next.
  virtual size_t best_rows() const { return std::numeric_limits<size_t>::max(); }

  // Forgets all nodes, and keeps their memory for the next rows.
  virtual void Reset() = 0;
};

}  // namespace tabgen
