#include "worker/report/metrics/metric.h"

#include <cmath>

namespace tabgen::report {

void AddFigure(const Reading& reading, v1::Scorecard& card) {
  if (!std::isfinite(reading.value)) return;
  v1::Figure& figure = *card.add_figures();
  figure.set_key(reading.key);
  figure.set_label(reading.label);
  figure.set_aspect(reading.aspect);
  figure.set_value(reading.value);
  if (std::isfinite(reading.real)) figure.set_real(reading.real);
  figure.set_grade(reading.grade);
  if (std::isfinite(reading.loss)) figure.set_loss(reading.loss);
  figure.set_caveat(reading.caveat);
}

v1::Grade Judge(double excess, double noise, Limits limits) {
  const double proven = excess - 2 * noise;
  if (std::isnan(proven)) return v1::GRADE_UNSPECIFIED;
  if (proven <= limits.good) return v1::GRADE_GOOD;
  return proven <= limits.fair ? v1::GRADE_FAIR : v1::GRADE_POOR;
}

double ExpectedError(const Reference& reference, double holdout_error, double rows) {
  return holdout_error *
         std::sqrt((1 / rows + 1.0 / reference.real.rows()) /
                   (1.0 / reference.holdout.rows() + 1.0 / reference.training.rows()));
}

FreshRows::FreshRows(const Reference& reference) : frame(reference.holdout) {
  if (reference.holdout_source == HoldoutSource::kOwnFile) return;
  frame = reference.real;
  own = 1;
}

std::string_view IfHoldoutSeen(const Reference& reference, std::string_view text) {
  return reference.holdout_source == HoldoutSource::kSeen ? text : "";
}

Reading NeedingHoldout(Reading reading, const Reference& reference) {
  if (reference.holdout_source != HoldoutSource::kSeen) return reading;
  reading.grade = v1::GRADE_UNSPECIFIED;
  reading.caveat = "Without a holdout this shows nothing: even a copy scores well.";
  return reading;
}

}  // namespace tabgen::report
