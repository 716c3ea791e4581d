#include "worker/jobs/lease/task_metrics.h"

#include <limits>
#include <utility>

#include "core/metrics_endpoint.h"

namespace tabgen {
namespace {

constexpr double kNone = std::numeric_limits<double>::quiet_NaN();

prometheus::Gauge& Running(const std::string& kind) {
  return Gauges("tabgen_worker_tasks", "Tasks that are running.").Add({{"kind", kind}});
}

prometheus::Counter& Ended(const std::string& kind, const std::string& outcome) {
  return Counters("tabgen_worker_tasks_ended_total", "Attempts that have ended.")
      .Add({{"kind", kind}, {"outcome", outcome}});
}

prometheus::Histogram& Durations(const std::string& kind) {
  return Histograms("tabgen_worker_task_duration_seconds", "Time from a claim to its end.")
      .Add({{"kind", kind}}, std::vector<double>{0.01, 0.1, 0.5, 2, 10, 60, 300, 1800, 7200});
}

prometheus::Counter& Rows() {
  return Counters("tabgen_worker_rows_total", "Rows sampled or imputed.").Add({});
}

void SetTraining(double rows_per_second, double loss, double validation_loss) {
  Gauges("tabgen_worker_training_rows_per_second", "Speed of the running training.")
      .Add({})
      .Set(rows_per_second);
  auto& losses = Gauges("tabgen_worker_loss", "Loss of the running training, in nats a row.");
  losses.Add({{"rows", "training"}}).Set(loss);
  losses.Add({{"rows", "validation"}}).Set(validation_loss);
}

}  // namespace

void TaskMetrics::Declare(const std::string& kind) {
  Running(kind);
  Durations(kind);
  Rows();
  if (kind == "train") SetTraining(0, kNone, kNone);
  for (const char* outcome : {"succeeded", "failed", "released", "lost"}) Ended(kind, outcome);
}

TaskMetrics::TaskMetrics(std::string kind) : kind_(std::move(kind)) { Running(kind_).Increment(); }

TaskMetrics::~TaskMetrics() {
  Running(kind_).Decrement();
  if (kind_ == "train") SetTraining(0, kNone, kNone);
}

void TaskMetrics::AddRows(int64_t rows) { Rows().Increment(static_cast<double>(rows)); }

void TaskMetrics::SetProgress(const v1::Progress& progress) {
  if (progress.phase() != v1::PHASE_TRAINING) return;
  SetTraining(progress.rows_per_second(), progress.loss(),
              progress.has_validation() ? progress.validation().validation_loss() : kNone);
}

void TaskMetrics::CountEnd(const std::string& outcome) const {
  Ended(kind_, outcome).Increment();
  Durations(kind_).Observe(absl::ToDoubleSeconds(absl::Now() - start_));
}

}  // namespace tabgen
