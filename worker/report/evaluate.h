// Scores synthetic tables against real rows.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "tabgen/v1/evaluation.pb.h"
#include "tabgen/v1/progress.pb.h"
#include "tabgen/v1/spec.pb.h"
#include "worker/report/reference.h"

namespace tabgen::report {

struct EvaluationInput {
  RealRows real;
  // Each reads one synthetic table. Only one is in memory at a time.
  std::vector<std::function<absl::StatusOr<NamedTable>()>> synthetic;
  // Of the training that made the rows, if tabgen did. Oldest first.
  std::vector<v1::Validation> validations;
  // What else a reader should know about the rows.
  std::vector<std::string> notes;
  Tick tick = absl::OkStatus;
  // Told how many metrics are done, over all tables. Called from any thread.
  std::function<void(int done, int total)> on_progress = [](int, int) {};
};

struct EvaluationOutput {
  // Small enough for one message.
  v1::Evaluation evaluation;
  // Self-contained HTML.
  std::string page;
};

// INVALID_ARGUMENT if the spec names a metric that there is not.
absl::Status CheckMetricNames(const v1::EvaluateSpec& spec);

// Runs the spec's metrics on the engine's threads. The result depends on the arguments alone.
absl::StatusOr<EvaluationOutput> Evaluate(EvaluationInput input, const v1::EvaluateSpec& spec);

}  // namespace tabgen::report
