// The sampling loop: draws records field by field, keeping to the facts, and then their lists.
#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "absl/status/status.h"

#include "worker/codec/row_codec.h"
#include "worker/sample/cell_drawer.h"
#include "worker/sample/draft.h"

namespace tabgen {

// Not thread-safe: each thread has its own.
class RecordSampler {
 public:
  // `draws` must outlive the sampler. At most `most_rows` drafts are under way at a time.
  RecordSampler(std::unique_ptr<CellDrawer> drawer, const Draws& draws,
                size_t most_rows = std::numeric_limits<size_t>::max())
      : drawer_(std::move(drawer)), draws_(draws), most_rows_(most_rows) {}

  CellDrawer& drawer() { return *drawer_; }
  const Draws& draws() const { return draws_; }

  // Takes each draft that is not dropped up to `end_field`. One that reaches a dead end is redrawn
  // from the first field involved. If that keeps failing, the error names the fact.
  absl::Status DrawFields(const RowCodec& codec, std::span<Draft> drafts, int32_t end_field);

  // Draws the fields that are left, and then the lists.
  absl::Status Finish(const RowCodec& codec, std::span<Draft> drafts);

 private:
  // DrawFields for those in `waiting_`, side by side.
  absl::Status DrawWaiting(const RowCodec& codec, std::span<Draft> drafts, int32_t end_field);
  // Fills the draft's fields until one needs the network, and then adds a request for it.
  absl::Status Advance(const RowCodec& codec, Draft& draft, int64_t index, int32_t end_field);
  // Fills the list `index` of each draft.
  absl::Status DrawList(const RowCodec& codec, int32_t index, std::span<Draft> drafts);

  std::unique_ptr<CellDrawer> drawer_;
  const Draws& draws_;
  size_t most_rows_;
  std::vector<int64_t> waiting_;
  std::vector<CellRequest> requests_;
  CellDistribution distribution_;
  Allowed scratch_;
};

}  // namespace tabgen
