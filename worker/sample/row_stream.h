// Samples a range of rows.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

#include "tabgen/v1/spec.pb.h"
#include "worker/sample/chunk_stream.h"
#include "worker/sample/generator.h"
#include "worker/sample/guide.h"

namespace tabgen {

// The guides for the spec's conditions and balance, whatever its seed. None if it has neither.
// `generator` must outlive them.
absl::StatusOr<std::vector<Guide>> FitGuides(const Generator& generator, const v1::SampleSpec& spec,
                                             const std::function<absl::Status()>& tick);

// A row depends only on the generator, the guides, the seed and its own index.
absl::Status StreamRows(const Generator& generator, std::span<const Guide> guides, uint64_t seed,
                        RowRange rows, const ChunkSink& sink);

}  // namespace tabgen
