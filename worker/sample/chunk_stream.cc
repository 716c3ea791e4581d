#include "worker/sample/chunk_stream.h"

#include <algorithm>
#include <future>
#include <utility>
#include <vector>

#include "core/status_macros.h"
#include "worker/engine/compute.h"

namespace tabgen {
namespace {

struct Chunk {
  RowRange rows;
  absl::StatusOr<std::string> bytes = absl::UnknownError("not made yet");
};

// Takes up to one chunk for each thread off the front of `rows`. Near the end they are shorter, so
// that no thread is idle.
std::vector<Chunk> TakeChunks(const SamplePlan& plan, int threads, RowRange& rows) {
  std::vector<Chunk> chunks;
  for (int idle = threads; idle > 0 && rows.size() > 0; --idle) {
    const int64_t share = std::min(plan.chunk_rows, (rows.size() + idle - 1) / idle);
    const int64_t end = std::min(plan.BlockOf(rows.begin + share - 1).end, rows.end);
    chunks.push_back({.rows = {std::exchange(rows.begin, end), end}});
  }
  return chunks;
}

absl::Status Deliver(std::vector<Chunk> chunks, const ChunkSink& sink) {
  for (Chunk& chunk : chunks) {
    RETURN_IF_ERROR(chunk.bytes.status());
    RETURN_IF_ERROR(sink(chunk.rows, *std::move(chunk.bytes)));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status StreamChunks(const SamplePlan& plan, int threads, RowRange rows,
                          const std::function<ChunkMaker()>& new_maker, const ChunkSink& sink) {
  std::vector<ChunkMaker> makers;
  std::future<absl::Status> delivery;
  while (rows.size() > 0) {
    std::vector<Chunk> chunks = TakeChunks(plan, threads, rows);
    while (makers.size() < chunks.size()) makers.push_back(new_maker());
    ForEachOnOwnThread(std::ssize(chunks),
                       [&](int64_t i) { chunks[i].bytes = makers[i](chunks[i].rows); });
    if (delivery.valid()) RETURN_IF_ERROR(delivery.get());
    delivery = std::async(std::launch::async, Deliver, std::move(chunks), std::cref(sink));
  }
  return delivery.valid() ? delivery.get() : absl::OkStatus();
}

}  // namespace tabgen
