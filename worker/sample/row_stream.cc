#include "worker/sample/row_stream.h"

#include <algorithm>
#include <atomic>
#include <memory>
#include <utility>

#include "absl/synchronization/mutex.h"

#include "core/row_chunk.h"
#include "core/status_macros.h"
#include "worker/sample/block_sampler.h"

namespace tabgen {
namespace {

absl::StatusOr<std::string> MakeChunk(const Generator& generator, uint64_t seed, RowRange rows,
                                      BlockSampler& sampler) {
  const v1::TableLayout& layout = generator.codec.coding().layout();
  std::vector<TextCells> columns(layout.columns_size());
  for (int64_t row = rows.begin; row < rows.end;) {
    const RowRange block = generator.plan.BlockOf(row);
    ASSIGN_OR_RETURN(const std::span<const Record> records, sampler.Sample(block));
    for (; row < std::min(block.end, rows.end); ++row) {
      generator.writer.Write(records[row - block.begin], seed, row, columns);
    }
  }
  return WriteRowChunk(layout, columns);
}

}  // namespace

absl::StatusOr<std::vector<Guide>> FitGuides(const Generator& generator, const v1::SampleSpec& spec,
                                             const std::function<absl::Status()>& tick) {
  ASSIGN_OR_RETURN(std::vector<Stratum> strata, Stratify(generator.codec, spec));
  std::vector<Guide> guides;
  if (strata.empty()) return guides;
  const Draws draws = generator.NewDraws(/*seed=*/~uint64_t{0});
  absl::Mutex ticking;
  const auto tick_in_turn = [&] {
    const absl::MutexLock lock(ticking);
    return tick();
  };
  // Strata are taken in order, so all before the first that fails have been fitted.
  std::vector<absl::StatusOr<Guide>> fitted(strata.size());
  std::atomic<size_t> next = 0;
  const auto fit_some = [&](int64_t /*thread*/) {
    RecordSampler sampler = generator.NewSampler(draws);
    for (size_t i = next++; i < strata.size(); i = next++) {
      fitted[i] =
          FitGuide(generator.codec, std::move(strata[i]), generator.plan, sampler, tick_in_turn);
      if (!fitted[i].ok()) next = strata.size();
    }
  };
  // A single stratum leaves the threads to the network's operators.
  strata.size() == 1 ? fit_some(0) : ForEachOnOwnThread(generator.threads, fit_some);
  for (absl::StatusOr<Guide>& guide : fitted) {
    RETURN_IF_ERROR(guide.status());
    guides.push_back(*std::move(guide));
  }
  return guides;
}

absl::Status StreamRows(const Generator& generator, std::span<const Guide> guides, uint64_t seed,
                        RowRange rows, const ChunkSink& sink) {
  const Draws draws = generator.NewDraws(seed);
  const auto new_maker = [&]() -> ChunkMaker {
    const auto sampler = std::make_shared<BlockSampler>(
        generator.codec, guides, generator.plan.block_rows, generator.NewSampler(draws));
    return [&, sampler](RowRange chunk) { return MakeChunk(generator, seed, chunk, *sampler); };
  };
  return StreamChunks(generator.plan, generator.threads, rows, new_maker, sink);
}

}  // namespace tabgen
