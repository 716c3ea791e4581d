// A model that knows nothing, so that whatever is right in its rows is the sampler's doing.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "core/status_macros.h"
#include "worker/codec/row_writer.h"
#include "worker/sample/block_sampler.h"
#include "worker/sample/symbol_drawer.h"

namespace tabgen {

// Finds all of a slot's symbols equally likely.
class IgnorantDecoder final : public Decoder {
 public:
  explicit IgnorantDecoder(const RowCodec& codec) {
    for (const ColumnCodec* column : codec.slots()) {
      const int32_t symbols = column->symbol_count();
      probabilities_.emplace_back(symbols, 1 / static_cast<float>(symbols));
    }
  }

  std::span<const Prediction> Step(std::span<const Prefix> prefixes) override {
    predictions_.clear();
    for (const Prefix& prefix : prefixes)
      predictions_.push_back({0, probabilities_[prefix.next_slot]});
    return predictions_;
  }

  void Reset() override {}

 private:
  std::vector<std::vector<float>> probabilities_;
  std::vector<Prediction> predictions_;
};

using TextRow = std::vector<std::string>;

// The cells of `count` rows that meet the conditions of `spec`.
inline absl::StatusOr<std::vector<TextCells>> SampleCells(const RowCodec& codec,
                                                          std::unique_ptr<Decoder> decoder,
                                                          int64_t count,
                                                          const v1::SampleSpec& spec = {}) {
  const SamplePlan plan = {.block_rows = 1024, .trial_rows = 2048};
  const Draws draws(/*seed=*/1, codec.field_count() + 1);
  RecordSampler records(std::make_unique<SymbolDrawer>(std::move(decoder), draws), draws);
  ASSIGN_OR_RETURN(std::vector<Stratum> strata, Stratify(codec, spec));
  std::vector<Guide> guides;
  for (Stratum& stratum : strata) {
    ASSIGN_OR_RETURN(Guide guide,
                     FitGuide(codec, std::move(stratum), plan, records, absl::OkStatus));
    guides.push_back(std::move(guide));
  }
  BlockSampler sampler(codec, guides, plan.block_rows, std::move(records));
  ASSIGN_OR_RETURN(const std::span<const Record> block, sampler.Sample({0, count}));
  const RowWriter writer(codec);
  std::vector<TextCells> columns(codec.coding().layout().columns_size());
  for (int64_t row = 0; row < count; ++row) writer.Write(block[row], /*seed=*/1, row, columns);
  return columns;
}

inline std::vector<TextRow> ToRows(const std::vector<TextCells>& columns) {
  std::vector<TextRow> rows(columns.front().size());
  for (int64_t row = 0; row < std::ssize(rows); ++row) {
    for (const TextCells& cells : columns) rows[row].emplace_back(cells[row]);
  }
  return rows;
}

inline absl::StatusOr<std::vector<TextRow>> SampleIgnorantly(const v1::RowCoding& coding,
                                                             int64_t count,
                                                             const v1::SampleSpec& spec = {}) {
  const RowCodec codec(coding);
  ASSIGN_OR_RETURN(const auto columns,
                   SampleCells(codec, std::make_unique<IgnorantDecoder>(codec), count, spec));
  return ToRows(columns);
}

}  // namespace tabgen
