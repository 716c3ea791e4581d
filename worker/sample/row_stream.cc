#include "worker/sample/row_stream.h"

#include <algorithm>
#include <future>
#include <utility>
#include <vector>

#include "core/row_chunk.h"
#include "core/status_macros.h"
#include "worker/engine/compute.h"
#include "worker/sample/block_sampler.h"

namespace tabgen {
namespace {

struct Chunk {
  RowRange rows;
  absl::StatusOr<std::string> bytes = absl::UnknownError("not made yet");
};

absl::StatusOr<std::string> MakeChunk(const Generator& generator, RowRange rows,
                                      BlockSampler& sampler) {
  const auto codecs =
      std::span(generator.codec.columns()).first(generator.codec.coding().layout().columns_size());
  std::vector<TextCells> columns(codecs.size());
  for (int64_t row = rows.begin; row < rows.end;) {
    const RowRange block = generator.plan.BlockOf(row);
    RETURN_IF_ERROR(sampler.Sample(block.begin, block.size()));
    for (; row < std::min(block.end, rows.end); ++row) {
      const std::span<const Cell> cells = sampler.row(row - block.begin);
      for (size_t i = 0; i < codecs.size(); ++i) {
        codecs[i].AppendText(cells[i], columns[i].text);
        columns[i].EndCell();
      }
    }
  }
  return WriteRowChunk(generator.codec.coding().layout(), columns);
}

// Takes up to one chunk for each thread off the front of `rows`. Near the end they are shorter, so
// that no thread is idle.
std::vector<Chunk> TakeChunks(const Generator& generator, RowRange& rows) {
  std::vector<Chunk> chunks;
  for (int idle = generator.threads; idle > 0 && rows.size() > 0; --idle) {
    const int64_t share = std::min(generator.plan.chunk_rows, (rows.size() + idle - 1) / idle);
    const int64_t end = std::min(generator.plan.BlockOf(rows.begin + share - 1).end, rows.end);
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

absl::Status StreamRows(const Generator& generator, uint64_t seed, RowRange rows,
                        const ChunkSink& sink) {
  const Draws draws(seed, std::ssize(generator.codec.fields()));
  std::vector<BlockSampler> samplers;
  std::future<absl::Status> delivery;
  while (rows.size() > 0) {
    std::vector<Chunk> chunks = TakeChunks(generator, rows);
    while (samplers.size() < chunks.size()) {
      samplers.emplace_back(generator.codec, draws, generator.model.NewDecoder());
    }
    ForEachOnOwnThread(std::ssize(chunks), [&](int64_t i) {
      chunks[i].bytes = MakeChunk(generator, chunks[i].rows, samplers[i]);
    });
    if (delivery.valid()) RETURN_IF_ERROR(delivery.get());
    delivery = std::async(std::launch::async, Deliver, std::move(chunks), std::cref(sink));
  }
  return delivery.valid() ? delivery.get() : absl::OkStatus();
}

}  // namespace tabgen
