// Samples a range of rows on all threads, in constant memory, and hands them on as they are made.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <utility>

#include "absl/status/status.h"

#include "worker/codec/row_codec.h"
#include "worker/engine/model.h"
#include "worker/sample/sample_plan.h"

namespace tabgen {

// All that sampling needs of a model. Thread-safe.
struct Generator {
  Generator(v1::RowCoding coding, Model model, SamplePlan plan, int threads)
      : codec(std::move(coding)), model(std::move(model)), plan(plan), threads(threads) {}

  RowCodec codec;
  Model model;
  SamplePlan plan;
  // How many blocks to decode at once.
  int threads;
};

// Takes a chunk as core/row_chunk.h defines it. An error ends the stream.
using ChunkSink = std::function<absl::Status(RowRange rows, std::string chunk)>;

// Calls `sink` with consecutive chunks that cover `rows`, one call at a time, while the next are
// being made. A row depends only on the generator, the seed and its own index.
absl::Status StreamRows(const Generator& generator, uint64_t seed, RowRange rows,
                        const ChunkSink& sink);

}  // namespace tabgen
