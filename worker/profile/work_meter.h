// Counts work instead of time, so that a budget gives the same result on every machine.
#pragma once

#include <cstdint>
#include <functional>
#include <utility>

#include "absl/status/status.h"

namespace tabgen {

// A unit of work is about one visit to a cell, which takes a few nanoseconds.
class WorkMeter {
 public:
  // `tick` is called every few milliseconds of work, until it returns an error.
  explicit WorkMeter(std::function<absl::Status()> tick) : tick_(std::move(tick)) {}

  void Spend(int64_t units) {
    spent_ += units;
    if (spent_ < next_tick_ || !status_.ok()) return;
    next_tick_ = spent_ + kUnitsPerTick;
    status_ = tick_();
  }

  int64_t spent() const { return spent_; }

  // The error from `tick`, at which long loops should end.
  const absl::Status& status() const { return status_; }

  // Whether work that may go on until `limit` units are spent has to stop.
  bool Reached(int64_t limit) const { return spent_ >= limit || !status_.ok(); }

 private:
  static constexpr int64_t kUnitsPerTick = 1 << 21;

  std::function<absl::Status()> tick_;
  absl::Status status_;
  int64_t spent_ = 0;
  int64_t next_tick_ = 0;
};

}  // namespace tabgen
