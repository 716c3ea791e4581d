#include "worker/engine/optimizer.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "c10/core/GradMode.h"
#include "torch/csrc/autograd/autograd.h"

namespace tabgen {
namespace {

constexpr double kBeta1 = 0.9;
constexpr double kBeta2 = 0.98;
constexpr double kEpsilon = 1e-8;
// For a loss that is summed over a row's slots.
constexpr double kLargestGradientNorm = 2;
// The average reaches back over about this share of the steps so far.
constexpr double kAveragedShare = 0.2;

enum GroupIndex { kBackbone, kEmbeddings, kHeads, kVectors };

GroupIndex GroupOf(const std::string& name, const at::Tensor& tensor) {
  if (tensor.dim() == 1) return kVectors;
  if (absl::EndsWith(name, ".embedding")) return kEmbeddings;
  return absl::EndsWith(name, ".head") ? kHeads : kBackbone;
}

}  // namespace

Optimizer::Optimizer(const TensorMap& weights, const TrainOptions& options) {
  groups_ = {{1, options.weight_decay},
             {options.embedding_rate_factor, options.weight_decay},
             {options.head_rate_factor, options.weight_decay},
             {1, 0}};
  for (int index = 0; index < std::ssize(groups_); ++index) {
    for (const auto& [name, tensor] : weights) {
      if (!tensor.requires_grad() || GroupOf(name, tensor) != index) continue;
      members_.push_back(tensor);
      groups_[index].size += tensor.numel();
    }
  }

  const c10::NoGradGuard no_gradients;
  weights_ = at::flatten_dense_tensors(members_);
  const std::vector<at::Tensor> views = at::unflatten_dense_tensors(weights_, members_);
  for (size_t i = 0; i < members_.size(); ++i) members_[i].set_data(views[i]);
  first_moments_ = at::zeros_like(weights_);
  second_moments_ = at::zeros_like(weights_);
  average_ = weights_.clone();
}

at::Tensor Optimizer::Gradient(const at::Tensor& loss) const {
  std::vector<at::Tensor> parts = torch::autograd::grad(
      {loss}, members_, {}, /*retain_graph=*/false, /*create_graph=*/false, /*allow_unused=*/true);
  // An expert whose slot is in none of the batch's rows has no gradient.
  for (size_t i = 0; i < parts.size(); ++i) {
    if (!parts[i].defined()) parts[i] = at::zeros_like(members_[i]);
  }
  return at::flatten_dense_tensors(parts);
}

void Optimizer::Step(const at::Tensor& gradient, int64_t step, double rate) {
  const c10::NoGradGuard no_gradients;
  const at::Tensor excess = (gradient.dot(gradient).sqrt_() / kLargestGradientNorm).clamp_min_(1);
  const at::Tensor step_count = at::full({}, step, weights_.options());
  int64_t offset = 0;
  for (const Group& group : groups_) {
    const auto part = [&](const at::Tensor& buffer) {
      return buffer.narrow(0, offset, group.size);
    };
    at::_fused_adamw_(part(weights_), part(gradient), part(first_moments_), part(second_moments_),
                      /*max_exp_avg_sqs=*/{}, step_count, group.rate_factor * rate, kBeta1, kBeta2,
                      group.weight_decay, kEpsilon, /*amsgrad=*/false, /*maximize=*/false,
                      /*grad_scale=*/excess);
    offset += group.size;
  }
  average_.lerp_(weights_, std::min(1.0, 1 / (kAveragedShare * static_cast<double>(step))));
}

void Optimizer::Restart(const at::Tensor& weights) {
  weights_.copy_(weights);
  average_.copy_(weights);
  first_moments_.zero_();
  second_moments_.zero_();
}

TensorMap Optimizer::State() const {
  return {{"weights", weights_},
          {"first_moments", first_moments_},
          {"second_moments", second_moments_},
          {"average", average_}};
}

}  // namespace tabgen
