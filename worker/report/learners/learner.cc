#include "worker/report/learners/learner.h"

namespace tabgen::report {

Inputs::Inputs(const Reference& reference, std::optional<int> hidden) {
  for (int i = 0; i < reference.real.columns(); ++i) {
    if (i == hidden) continue;
    features_.push_back(i);
    const Feature& feature = reference.features[i];
    label_values_.push_back(
        feature.is_label() ? feature.CommonLabels(reference.privacy_threshold) + 1 : 0);
  }
}

void Inputs::Add(const Frame& frame, int64_t row) {
  for (size_t i = 0; i < features_.size(); ++i) {
    const double value = frame[features_[i]][row];
    cells_.push_back(label_values_[i] > 0 ? std::min(value, label_values_[i] - 1.0) : value);
  }
}

int64_t AffordableExamples(const Reference& reference, int64_t most) {
  constexpr int64_t kWidestAtFullSize = 20;
  constexpr int64_t kFewest = 1000;
  const int64_t columns = std::max<int64_t>(kWidestAtFullSize, reference.real.columns());
  return std::max(kFewest, most * kWidestAtFullSize / columns);
}

}  // namespace tabgen::report
