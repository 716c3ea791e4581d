// Asks the network for cells. An encoding decides how: as one symbol each, or token by token.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

#include "worker/codec/column_codec.h"
#include "worker/codec/stretch.h"
#include "worker/engine/prefix_tree.h"
#include "worker/sample/cell_distribution.h"
#include "worker/sample/draws.h"

namespace tabgen {

// One cell of one row.
struct CellRequest {
  // What the cell is drawn from.
  const Allowed& choice() const { return wanted != nullptr ? *wanted : *allowed; }

  // The row's place in its batch.
  int64_t index = 0;
  const ColumnCodec* codec = nullptr;
  // The predicted column's number, among those of the table and of its lists' items.
  int32_t slot = 0;
  // What the facts allow. Not empty.
  const Allowed* allowed = nullptr;
  // If set, the part of `allowed` that the evidence leaves. Not empty.
  const Allowed* wanted = nullptr;
  // If not empty, a factor on each symbol's chance, which steers rows towards later evidence. It
  // only saves time, so a drawer may ignore it.
  std::span<const float> tilt;
  DrawKey key;

  // In: the row before this cell, without `next_slot`. Out: the row with it.
  Prefix prefix;
  // Out.
  Cell cell;
  // Out: the log of the cell's chance among `allowed`, less that of the chance it was drawn with.
  double log_weight = 0;
};

// Not thread-safe.
class CellDrawer {
 public:
  // What a request is about to be drawn from. Valid until the next call.
  using DistributionOf = absl::FunctionRef<const CellDistribution&(const CellRequest&)>;
  // Is shown each batch of requests. An error ends the drawing.
  using Inspector = std::function<absl::Status(std::span<const CellRequest>, DistributionOf)>;

  virtual ~CellDrawer() = default;

  // The requests may be for different columns.
  virtual absl::Status Draw(std::span<CellRequest> requests) = 0;

  // Forgets all prefixes.
  virtual void Reset() = 0;

  // Only a drawer that heeds tilts calls it.
  void set_inspector(Inspector inspector) { inspector_ = std::move(inspector); }

 protected:
  const Inspector& inspector() const { return inspector_; }

 private:
  Inspector inspector_;
};

}  // namespace tabgen
