// The compact encoding: one step of the network gives a cell's whole distribution.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "worker/engine/decoder.h"
#include "worker/sample/cell_drawer.h"

namespace tabgen {

class SymbolDrawer final : public CellDrawer {
 public:
  // `draws` must outlive the drawer. With `real_first`, slot 0 follows the input's frequencies and
  // not the network.
  SymbolDrawer(std::unique_ptr<Decoder> decoder, const Draws& draws, bool real_first = false)
      : decoder_(std::move(decoder)), draws_(draws), real_first_(real_first) {}

  absl::Status Draw(std::span<CellRequest> requests) override;
  void Reset() override { decoder_->Reset(); }

 private:
  std::unique_ptr<Decoder> decoder_;
  const Draws& draws_;
  bool real_first_;
  std::vector<Prefix> prefixes_;
  CellDistribution distribution_;
};

// Sets the request's cell to the quantile `u` of `probabilities`, or without any, of the input's
// frequencies. Also sets its weight. `scratch` is overwritten.
void DrawSymbol(CellRequest& request, std::span<const float> probabilities, double u,
                CellDistribution& scratch);

}  // namespace tabgen
