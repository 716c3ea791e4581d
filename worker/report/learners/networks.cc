// The learners that libtorch runs. No other file of the reports includes its headers.
#include <cmath>

#include "ATen/ATen.h"
#include "ATen/CPUGeneratorImpl.h"
#include "ATen/core/grad_mode.h"

#include "core/status_macros.h"
#include "worker/report/learners/learner.h"
#include "worker/report/statistics.h"

namespace tabgen::report {
namespace {

constexpr int64_t kBatchRows = 200;
constexpr int64_t kMostEpochs = 300;
constexpr int64_t kMostSteps = 2000;
// A wide network takes fewer steps, down to a quarter as many.
constexpr int64_t kWidestAtAllSteps = 150;
constexpr int kMostUnitsOfLabel = 64;
constexpr int kMostUnitsOfAllLabels = 2000;
// Keeps a wild number from swamping all others.
constexpr double kMostDeviations = 10;

// Turns a label into a unit for each of its commonest values, and a number into two units: its
// standard score, and whether it is missing.
class InputLayer {
 public:
  explicit InputLayer(const Inputs& examples) {
    const int columns = examples.columns();
    const int most_units = std::clamp(kMostUnitsOfAllLabels / columns, 4, kMostUnitsOfLabel);
    std::vector<double> values(examples.rows());
    for (int column = 0; column < columns; ++column) {
      for (size_t row = 0; row < values.size(); ++row) {
        values[row] = examples.cells()[row * columns + column];
      }
      const int label_units = std::min(examples.label_values()[column], most_units);
      columns_.push_back({width_, label_units, Standardizer(values)});
      width_ += label_units > 0 ? label_units : 2;
    }
  }

  int64_t width() const { return width_; }

  // [rows, width]
  at::Tensor operator()(const Inputs& inputs) const {
    at::Tensor units = at::zeros({inputs.rows(), width_});
    auto cell = inputs.cells().begin();
    for (int64_t row = 0; row < inputs.rows(); ++row) {
      for (const Column& column : columns_) {
        float* unit = units.data_ptr<float>() + row * width_ + column.first_unit;
        const double value = *cell++;
        if (column.label_units > 0) {
          unit[std::min(static_cast<int>(value), column.label_units - 1)] = 1;
        } else if (std::isnan(value)) {
          unit[1] = 1;
        } else {
          unit[0] = std::clamp(column.standardize(value), -kMostDeviations, kMostDeviations);
        }
      }
    }
    return units;
  }

 private:
  struct Column {
    int64_t first_unit;
    int label_units;
    Standardizer standardize;
  };

  std::vector<Column> columns_;
  int64_t width_ = 0;
};

// Fully connected layers with ReLU between them, and Adam's state.
class Network {
 public:
  Network(std::span<const int64_t> widths, const at::Generator& random) {
    for (size_t i = 0; i + 1 < widths.size(); ++i) {
      // Glorot's bound. A lone layer has no symmetry to break, and converges sooner from zero.
      const double bound = widths.size() == 2 ? 0 : std::sqrt(6.0 / (widths[i] + widths[i + 1]));
      weights_.push_back(at::empty({widths[i], widths[i + 1]}).uniform_(-bound, bound, random));
      weights_.push_back(at::zeros({widths[i + 1]}));
    }
    for (const at::Tensor& weight : weights_) {
      first_moments_.push_back(at::zeros_like(weight.requires_grad_()));
      second_moments_.push_back(at::zeros_like(weight));
    }
  }

  at::Tensor operator()(at::Tensor units) const {
    for (size_t i = 0; i < weights_.size(); i += 2) {
      units = at::addmm(weights_[i + 1], i == 0 ? units : units.relu(), weights_[i]);
    }
    return units;
  }

  void Descend(const at::Tensor& loss, double learning_rate) {
    loss.backward();
    const at::NoGradGuard no_gradients;
    std::vector<at::Tensor> gradients;
    gradients.reserve(weights_.size());
    for (const at::Tensor& weight : weights_) {
      gradients.push_back(std::exchange(weight.mutable_grad(), {}));
    }
    const std::vector<at::Tensor> steps(weights_.size(), step_.add_(1));
    at::_fused_adam_(weights_, gradients, first_moments_, second_moments_, /*max_exp_avg_sqs=*/{},
                     steps, learning_rate, /*beta1=*/0.9, /*beta2=*/0.999, /*weight_decay=*/1e-6,
                     /*eps=*/1e-8, /*amsgrad=*/false, /*maximize=*/false);
  }

 private:
  // A matrix and a bias for each layer.
  std::vector<at::Tensor> weights_;
  std::vector<at::Tensor> first_moments_;
  std::vector<at::Tensor> second_moments_;
  at::Tensor step_ = at::zeros({});
};

absl::StatusOr<std::vector<double>> Learn(const Lesson& lesson, std::vector<int64_t> widths,
                                          double learning_rate) {
  const InputLayer input_layer(lesson.examples);
  const at::Tensor examples = input_layer(lesson.examples);
  const at::Tensor answers = at::tensor(lesson.answers).to(lesson.classes ? at::kLong : at::kFloat);
  widths.insert(widths.begin(), input_layer.width());
  widths.push_back(lesson.outputs());
  const at::Generator random = at::detail::createCPUGenerator(lesson.seed);
  Network network(widths, random);

  const int64_t batches = (examples.size(0) + kBatchRows - 1) / kBatchRows;
  const int64_t steps = std::min(
      kMostEpochs * batches,
      std::clamp(kMostSteps * kWidestAtAllSteps / input_layer.width(), kMostSteps / 4, kMostSteps));
  std::vector<at::Tensor> epoch;
  for (int64_t step = 0; step < steps; ++step) {
    RETURN_IF_ERROR(lesson.tick());
    if (step % batches == 0) epoch = at::randperm(examples.size(0), random).tensor_split(batches);
    const at::Tensor& batch = epoch[step % batches];
    const at::Tensor outputs = network(examples.index_select(0, batch));
    const at::Tensor wanted = answers.index_select(0, batch);
    const at::Tensor loss = lesson.classes > 0 ? at::cross_entropy_loss(outputs, wanted)
                                               : at::mse_loss(outputs.squeeze(1), wanted);
    // The rate falls to nothing over the second half, which takes the last batches' noise out.
    network.Descend(loss, learning_rate * std::min(1.0, 2.0 * (steps - step) / steps));
  }
  const at::NoGradGuard no_gradients;
  const at::Tensor scores = network(input_layer(lesson.questions)).to(at::kDouble);
  return std::vector(scores.data_ptr<double>(), scores.data_ptr<double>() + scores.numel());
}

}  // namespace

absl::StatusOr<std::vector<double>> LinearModel(const Lesson& lesson) {
  return Learn(lesson, {}, 0.03);
}

absl::StatusOr<std::vector<double>> Perceptron(const Lesson& lesson) {
  return Learn(lesson, {150, 100, 50}, 0.001);
}

}  // namespace tabgen::report
