// Pipelines that cost next to nothing, for a worker that needs no libtorch. Their results show
// whether the right bytes reached them, and which attempt made each.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

#include "tabgen/v1/worker_service.pb.h"
#include "worker/jobs/task_context.h"

namespace tabgen {

struct FakeWork {
  // How long a step of training takes, and a chunk of rows.
  absl::Duration step_time;
  int64_t chunk_rows = 100;
  int64_t chunks_in_shard = 3;
};

// A training with this seed stops its first worker with SIGSTOP. The next one logs `kTakingOver`.
// When the first is woken, it reports a failure that the server must not heed.
inline constexpr uint64_t kFreezingSeed = 1;
inline constexpr std::string_view kTakingOver = "taking over from a frozen worker";

// All that a model learns of its dataset.
uint32_t FakeDigest(std::string_view dataset);

// The first cell of a row. The second is the token of the attempt that made the row.
uint64_t FakeCell(uint32_t digest, uint64_t seed, int64_t row);

// Trains or samples. DATA_LOSS if a model's files come from different attempts.
absl::StatusOr<v1::TaskSuccess> RunFakeTask(const FakeWork& work, const v1::Task& task,
                                            TaskContext& context);

}  // namespace tabgen
