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

PreparedTable Prepare(const Table& table) {
  return PrepareTable(table, {}, ProfileEffort::kQuick, absl::OkStatus).value();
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

void TypeProtectAndFindRules(benchmark::State& state) {
  const Table table = Read(ShopOrdersCsv(kRows, 1));
  TimeRows(state, kRows, [&] { return Prepare(table); });
}

void CodeColumns(benchmark::State& state) {
  const PreparedTable table = Prepare(Read(ShopOrdersCsv(kRows, 1)));
  TimeRows(state, kRows, [&] { return FitCoding(table); });
}

// The sampling loop without a network: draws, masks, cells and their texts.
void MaskDrawAndWrite(benchmark::State& state) {
  constexpr int64_t kBlockRows = 1024;
  const RowCodec codec(CodeTable(ShopOrdersCsv(kRows, 1)).coding);
  TimeRows(state, kBlockRows, [&] {
    return SampleCells(codec, std::make_unique<IgnorantDecoder>(codec), kBlockRows);
  });
}

BENCHMARK(ReadCsv)->UseRealTime();
BENCHMARK(TypeProtectAndFindRules);
BENCHMARK(CodeColumns);
BENCHMARK(MaskDrawAndWrite);

}  // namespace
}  // namespace tabgen
