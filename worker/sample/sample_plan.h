// How a sample is cut into blocks, chunks and shards.
//
// A block is decoded in one batch. Logits vary in their last bits with a batch's shape, so blocks
// have fixed places, whichever rows are asked for. A chunk is what one thread makes and commits.
// A shard is what one worker is given.
#pragma once

#include <cstdint>

#include "tabgen/v1/manifest.pb.h"
#include "worker/engine/backbone_config.h"
#include "worker/engine/compute.h"

namespace tabgen {

// [begin, end).
struct RowRange {
  int64_t size() const { return end - begin; }

  int64_t begin = 0;
  int64_t end = 0;
};

struct SamplePlan {
  // The block that holds `row`. The first blocks are short, so that a small sample is quick.
  RowRange BlockOf(int64_t row) const;

  // Powers of two, each at most the next.
  int64_t block_rows = 0;
  int64_t chunk_rows = 0;
  int64_t shard_rows = 0;
  // Rows in the trial that calibrates a new model.
  int64_t calibration_rows = 0;
  // The most drafts in a trial that steers a sample towards its conditions.
  int64_t trial_rows = 0;
  // Drafts for each row that is imputed.
  int64_t impute_drafts = 0;
};

SamplePlan PlanSampling(const v1::ModelManifest& manifest, const BackboneShape& backbone,
                        Compute compute);

}  // namespace tabgen
