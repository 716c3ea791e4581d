#include "tests/services/fake_pipelines.h"

#include <csignal>

#include "absl/crc/crc32c.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "spdlog/spdlog.h"

#include "core/row_chunk.h"
#include "core/status_macros.h"

namespace tabgen {
namespace {

constexpr int kTrainingSteps = 4;

absl::Status Freeze(TaskContext& context) {
  RETURN_IF_ERROR(context.Write(v1::OBJECT_ROLE_CHECKPOINT, "0"));
  std::raise(SIGSTOP);
  return absl::DataLossError("the server heeded a worker that had lost its lease");
}

// The model's manifest is the attempt's token, and its weights are that and the dataset's digest.
absl::StatusOr<v1::TaskSuccess> Train(const FakeWork& work, const v1::TrainTask& task,
                                      const std::string& token, TaskContext& context) {
  ASSIGN_OR_RETURN(const std::string dataset, context.Read(v1::OBJECT_ROLE_DATASET));
  const absl::StatusOr<std::string> checkpoint = context.Read(v1::OBJECT_ROLE_CHECKPOINT);
  if (!checkpoint.ok() && !absl::IsNotFound(checkpoint.status())) return checkpoint.status();
  if (task.spec().seed() == kFreezingSeed) {
    if (!checkpoint.ok()) return Freeze(context);
    spdlog::info(kTakingOver);
  }
  for (int step = std::stoi(checkpoint.value_or("0")); step < kTrainingSteps; ++step) {
    context.SetPhase(v1::PHASE_TRAINING, step, kTrainingSteps);
    absl::SleepFor(work.step_time);
    RETURN_IF_ERROR(context.Write(v1::OBJECT_ROLE_CHECKPOINT, absl::StrCat(step + 1)));
    RETURN_IF_ERROR(context.Tick());
  }
  RETURN_IF_ERROR(context.Write(v1::OBJECT_ROLE_MANIFEST, token));
  RETURN_IF_ERROR(context.Write(v1::OBJECT_ROLE_WEIGHTS, absl::StrCat(token, FakeDigest(dataset))));
  RETURN_IF_ERROR(context.Write(v1::OBJECT_ROLE_REPORT, ""));
  v1::TaskSuccess success;
  success.mutable_model()->set_row_count(1);
  success.mutable_model()->set_shard_rows(work.chunks_in_shard * work.chunk_rows);
  return success;
}

v1::TableLayout Layout() {
  v1::TableLayout layout;
  layout.mutable_dialect()->set_separator(",");
  for (const char* name : {"cell", "attempt"}) {
    v1::Column& column = *layout.add_columns();
    column.set_name(name);
    column.set_type(v1::COLUMN_TYPE_CATEGORY);
  }
  return layout;
}

absl::StatusOr<v1::TaskSuccess> Sample(const FakeWork& work, const v1::SampleTask& task,
                                       const std::string& token, TaskContext& context) {
  ASSIGN_OR_RETURN(const std::string manifest, context.Read(v1::OBJECT_ROLE_MANIFEST));
  ASSIGN_OR_RETURN(const std::string weights, context.Read(v1::OBJECT_ROLE_WEIGHTS));
  if (!weights.starts_with(manifest)) return absl::DataLossError("two attempts made this model");
  const uint32_t digest = std::stoul(weights.substr(manifest.size()));
  for (int64_t first = task.begin_row(); first < task.end_row(); first += work.chunk_rows) {
    RETURN_IF_ERROR(context.Tick());
    absl::SleepFor(work.step_time);
    const int64_t count = std::min(work.chunk_rows, task.end_row() - first);
    std::vector<TextCells> columns(2);
    for (int64_t row = first; row < first + count; ++row) {
      columns[0].Add(absl::AlphaNum(FakeCell(digest, task.spec().seed(), row)).Piece());
      columns[1].Add(token);
    }
    ASSIGN_OR_RETURN(std::string chunk, WriteRowChunk(Layout(), columns));
    RETURN_IF_ERROR(context.CommitRows(first, count, std::move(chunk)));
  }
  return v1::TaskSuccess();
}

}  // namespace

uint32_t FakeDigest(std::string_view dataset) {
  return static_cast<uint32_t>(absl::ComputeCrc32c(dataset));
}

uint64_t FakeCell(uint32_t digest, uint64_t seed, int64_t row) {
  constexpr uint64_t kOdd = 0x9e3779b97f4a7c15;
  return ((digest * kOdd + seed) * kOdd + row) * kOdd;
}

absl::StatusOr<v1::TaskSuccess> RunFakeTask(const FakeWork& work, const v1::Task& task,
                                            TaskContext& context) {
  const std::string& token = task.lease().token();
  return task.has_train() ? Train(work, task.train(), token, context)
                          : Sample(work, task.sample(), token, context);
}

}  // namespace tabgen
