// What a worker tells Prometheus about its tasks.
#pragma once

#include <cstdint>
#include <string>

#include "absl/time/clock.h"
#include "absl/time/time.h"

#include "tabgen/v1/progress.pb.h"

namespace tabgen {

// Counts one attempt as running for as long as it lives. Thread-safe.
class TaskMetrics {
 public:
  // Starts the series of a kind of task at zero, so that a rate sees the first event.
  static void Declare(const std::string& kind);

  explicit TaskMetrics(std::string kind);
  TaskMetrics(const TaskMetrics&) = delete;
  TaskMetrics& operator=(const TaskMetrics&) = delete;
  ~TaskMetrics();

  static void AddRows(int64_t rows);
  static void SetProgress(const v1::Progress& progress);
  // `outcome` is `succeeded`, `failed`, `released` or `lost`.
  void CountEnd(const std::string& outcome) const;

 private:
  std::string kind_;
  absl::Time start_ = absl::Now();
};

}  // namespace tabgen
