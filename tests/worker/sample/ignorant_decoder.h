// A model that knows nothing, so that whatever is right in its rows is the sampler's doing.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "core/status_macros.h"
#include "worker/sample/block_sampler.h"

namespace tabgen {

// Finds all of a slot's symbols equally likely.
class IgnorantDecoder final : public Decoder {
 public:
  explicit IgnorantDecoder(const RowCodec& codec) {
    for (const Field field : codec.fields()) {
      if (field.slot == Field::kNoSlot) continue;
      const int32_t symbols = codec.columns()[field.column].symbol_count();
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

inline absl::StatusOr<std::vector<TextRow>> SampleIgnorantly(const v1::RowCoding& coding,
                                                             int64_t count) {
  const RowCodec codec(coding);
  const Draws draws(/*seed=*/1, std::ssize(codec.fields()));
  BlockSampler sampler(codec, draws, std::make_unique<IgnorantDecoder>(codec));
  RETURN_IF_ERROR(sampler.Sample(0, count));
  std::vector<TextRow> rows(count, TextRow(coding.layout().columns_size()));
  for (int64_t row = 0; row < count; ++row) {
    for (size_t i = 0; i < rows[row].size(); ++i) {
      codec.columns()[i].AppendText(sampler.row(row)[i], rows[row][i]);
    }
  }
  return rows;
}

}  // namespace tabgen
