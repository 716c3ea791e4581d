// What a metric is, and what metrics share. A new one is a file here and a line in registry.cc.
#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "absl/status/statusor.h"

#include "tabgen/v1/evaluation.pb.h"
#include "worker/report/frame.h"
#include "worker/report/reference.h"
#include "worker/report/statistics.h"

namespace tabgen::report {

// Adds what it measures of one file's rows to an empty card.
using Scorer = std::function<absl::Status(const Frame& synthetic, v1::Scorecard& card)>;

// Measures the real rows, once for all files. The scorer is empty if the metric does not apply, and
// may refer to `reference`. Metrics run side by side, each on one thread.
using Metric = absl::StatusOr<Scorer>(const Reference& reference);

struct NamedMetric {
  std::string_view name;
  Metric* prepare;
};

// In the order of their figures.
std::span<const NamedMetric> AllMetrics();

// As `v1::Figure`, with NaN for what is unset.
struct Reading {
  std::string_view key;
  std::string_view label;
  v1::Aspect aspect = v1::ASPECT_UNSPECIFIED;
  double value = kNaN;
  double real = kNaN;
  v1::Grade grade = v1::GRADE_UNSPECIFIED;
  double loss = kNaN;
  std::string_view caveat;
};

// Does nothing if the value is not finite.
void AddFigure(const Reading& reading, v1::Scorecard& card);

// How much worse than real rows a figure may be for each grade.
struct Limits {
  double good = 0;
  double fair = 0;
};

// Grades by how much worse than real rows a figure is, less twice the standard error of that.
v1::Grade Judge(double excess, double noise, Limits limits);

// The error that `rows` fresh real rows would have, given that of the held-out rows against the
// training rows. A sample's error falls with the root of its size.
double ExpectedError(const Reference& reference, double holdout_error, double rows);

// The rows that show how often real rows repeat those of the real file: the holdout's own file, or
// else each real row in turn.
struct FreshRows {
  explicit FreshRows(const Reference& reference);

  Frame frame;
  // How often each of them is itself in the real file, which is no repeat.
  int own = 0;
};

// `text` if the generator saw the held-out rows, and otherwise nothing.
std::string_view IfHoldoutSeen(const Reference& reference, std::string_view text);

// A figure that tells rows that the generator saw from those it did not, and is void without any.
Reading NeedingHoldout(Reading reading, const Reference& reference);

}  // namespace tabgen::report
