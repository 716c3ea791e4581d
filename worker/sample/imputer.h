// Fills the missing cells of real rows.
//
// Each row gets a few dozen drafts that hold its known cells and draw the others. A draft weighs
// as much as the known cells are likely in it, so cells late in the order inform earlier ones.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/statusor.h"

#include "worker/codec/evidence.h"
#include "worker/codec/record.h"
#include "worker/sample/record_sampler.h"

namespace tabgen {

struct Gap {
  // Keys the row's draws.
  int64_t row = 0;
  // The cells that are there.
  Evidence evidence;
  // The columns to fill. One stays missing only where the other cells all but demand that.
  std::vector<int32_t> columns;
};

struct ImputeOptions {
  int64_t drafts_per_row = 0;
  // Picks a draft by lot. Otherwise the pick is the one that is least wrong on average.
  bool draw = false;
};

// Returns a whole record for each gap. Since that is one draft, its new cells fit each other. It
// has no cells if the facts left no draft.
absl::StatusOr<std::vector<Record>> FillGaps(const RowCodec& codec, std::span<const Gap> gaps,
                                             ImputeOptions options, RecordSampler& sampler);

}  // namespace tabgen
