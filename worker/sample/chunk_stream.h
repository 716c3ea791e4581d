// Makes a range of rows on all threads, in constant memory, and hands them on as they are made.
#pragma once

#include <functional>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

#include "worker/sample/sample_plan.h"

namespace tabgen {

// Both deal in chunks as core/row_chunk.h defines them. An error ends the stream.
using ChunkMaker = std::function<absl::StatusOr<std::string>(RowRange rows)>;
using ChunkSink = std::function<absl::Status(RowRange rows, std::string chunk)>;

// Calls `sink` with consecutive chunks that cover `rows`, one call at a time, while the next are
// being made. Each of up to `threads` threads gets its own maker from `new_maker`.
absl::Status StreamChunks(const SamplePlan& plan, int threads, RowRange rows,
                          const std::function<ChunkMaker()>& new_maker, const ChunkSink& sink);

}  // namespace tabgen
