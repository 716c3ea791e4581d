// Which rows each training step takes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <random>
#include <vector>

#include "worker/engine/train_options.h"

namespace tabgen {

// Visits the rows in a new random order each epoch. A batch depends on the seed and the step alone.
class RowOrder {
 public:
  RowOrder(int64_t rows, const TrainOptions& options)
      : seed_(options.seed), batch_rows_(options.batch_rows), order_(rows) {}

  std::vector<int64_t> RowsOf(int64_t step) {
    std::vector<int64_t> rows;
    for (int64_t i = step * batch_rows_; i < (step + 1) * batch_rows_; ++i) {
      if (const int64_t epoch = i / std::ssize(order_); epoch != epoch_) {
        epoch_ = epoch;
        std::iota(order_.begin(), order_.end(), 0);
        std::ranges::shuffle(order_, Generator(epoch));
      }
      rows.push_back(order_[i % std::ssize(order_)]);
    }
    return rows;
  }

  // For whatever else is random in the step.
  uint64_t SeedOf(int64_t step) const { return Generator(~step)(); }

 private:
  std::mt19937_64 Generator(uint64_t number) const {
    std::seed_seq seeds = {seed_, seed_ >> 32, number};
    return std::mt19937_64(seeds);
  }

  uint64_t seed_;
  int64_t batch_rows_;
  int64_t epoch_ = -1;
  std::vector<int64_t> order_;
};

}  // namespace tabgen
