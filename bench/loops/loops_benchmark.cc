// The hot loops around the engine, on the demo's table of shop orders.

#include "benchmark/benchmark.h"

#include "core/table_reader.h"
#include "demo/shop_orders.h"
#include "tests/worker/coded_table.h"
#include "tests/worker/sample/ignorant_decoder.h"

namespace tabgen {
namespace {

constexpr int64_t kRows = 100'000;

Table Read(const std::string& csv) { return ReadTable(csv, "orders.csv", {}).value(); }

v1::Profile Profile(const Table& table) {
  return ProfileTable(table, {}, ProfileEffort::kQuick, absl::OkStatus).value();
}

// Times `work`, which handles `rows` rows.
template <typename Work>
void TimeRows(benchmark::State& state, int64_t rows, Work work) {
  while (state.KeepRunningBatch(rows)) benchmark::DoNotOptimize(work());
  state.SetItemsProcessed(state.iterations());
}

void ReadCsv(benchmark::State& state) {
  const std::string csv = ShopOrdersCsv(kRows, 1);
  TimeRows(state, kRows, [&] { return Read(csv); });
}

void FindDependenciesAndFacts(benchmark::State& state) {
  const Table table = Read(ShopOrdersCsv(kRows, 1));
  TimeRows(state, kRows, [&] { return Profile(table); });
}

void CodeColumns(benchmark::State& state) {
  const Table table = Read(ShopOrdersCsv(kRows, 1));
  const v1::Profile profile = Profile(table);
  TimeRows(state, kRows, [&] { return FitCoding(table, profile); });
}

// The sampling loop without a network: draws, masks and cells.
void MaskAndDraw(benchmark::State& state) {
  constexpr int64_t kBlockRows = 1024;
  const RowCodec codec(CodeTable(ShopOrdersCsv(kRows, 1)).coding);
  const Draws draws(1, std::ssize(codec.fields()));
  BlockSampler sampler(codec, draws, std::make_unique<IgnorantDecoder>(codec));
  TimeRows(state, kBlockRows, [&] { return sampler.Sample(state.iterations(), kBlockRows); });
}

BENCHMARK(ReadCsv)->UseRealTime();
BENCHMARK(FindDependenciesAndFacts);
BENCHMARK(CodeColumns);
BENCHMARK(MaskAndDraw);

}  // namespace
}  // namespace tabgen
