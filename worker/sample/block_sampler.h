// Draws a block of whole rows, under a sample's conditions if it has any.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

#include "worker/codec/record.h"
#include "worker/codec/row_codec.h"
#include "worker/sample/guide.h"
#include "worker/sample/record_sampler.h"
#include "worker/sample/sample_plan.h"

namespace tabgen {

// Not thread-safe: each thread has its own.
class BlockSampler {
 public:
  // `guides` has one for each stratum, or none. It and `codec` must outlive the sampler. At most
  // `most_drafts` drafts are drawn at once.
  BlockSampler(const RowCodec& codec, std::span<const Guide> guides, int64_t most_drafts,
               RecordSampler sampler)
      : codec_(codec), guides_(guides), most_drafts_(most_drafts), sampler_(std::move(sampler)) {}

  // The records are valid until the next call, and depend on nothing but the seed and `block`.
  absl::StatusOr<std::span<const Record>> Sample(RowRange block);

 private:
  absl::Status SampleFreely(RowRange block);
  // Fills the records at `places`, from the drafts of `stream`.
  absl::Status SampleGuided(const Guide& guide, uint64_t stream, std::span<const int64_t> places);
  // Keeps each of `drafts_` as often as its weight says, until there are `most`.
  std::vector<Draft> Resample(const Guide& guide, size_t most) const;
  bool IsCopyToAvoid(const Draft& draft) const;

  const RowCodec& codec_;
  std::span<const Guide> guides_;
  int64_t most_drafts_;
  RecordSampler sampler_;
  std::vector<Draft> drafts_;
  std::vector<Record> records_;
};

}  // namespace tabgen
