// Models that learn from some rows and predict others.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "absl/status/statusor.h"

#include "worker/report/frame.h"
#include "worker/report/reference.h"

namespace tabgen::report {

// Rows of features' values, one after another. Rare labels count as one: nothing can be learned
// from each, and rows that keep them secret would be told from real ones by that alone.
class Inputs {
 public:
  // Takes all of the reference's features but `hidden`.
  explicit Inputs(const Reference& reference, std::optional<int> hidden = std::nullopt);

  void Add(const Frame& frame, int64_t row);

  int64_t rows() const { return std::ssize(cells_) / columns(); }
  int columns() const { return static_cast<int>(features_.size()); }
  const std::vector<double>& cells() const { return cells_; }
  // For each column: how many different values its labels can have, or 0 for numbers.
  const std::vector<int>& label_values() const { return label_values_; }

 private:
  std::vector<int> features_;
  std::vector<int> label_values_;
  std::vector<double> cells_;
};

struct Lesson {
  // Numbers in each prediction.
  int outputs() const { return std::max(classes, 1); }

  // At least one row of each.
  Inputs examples;
  Inputs questions;
  // For each example: its class, or its number, which should be of about unit size.
  std::vector<float> answers;
  // 0 if the answers are numbers.
  int classes = 0;
  uint64_t seed = 0;
  Tick tick;
};

// How many rows a learner can take in bounded time: `most`, or fewer of a wide table.
int64_t AffordableExamples(const Reference& reference, int64_t most);

// Learns from the examples, on the calling thread. Returns for each question its number, or a score
// for each class, which is higher for a likelier one.
using Learner = absl::StatusOr<std::vector<double>>(const Lesson& lesson);

// A random forest of 100 trees, or as few as 40 for many rows.
Learner RandomForest;
// 100 rounds of gradient boosting, for two classes.
Learner BoostedTrees;
// Linear or logistic regression.
Learner LinearModel;
// The papers' network, with hidden layers of 150, 100 and 50 units.
Learner Perceptron;

}  // namespace tabgen::report
