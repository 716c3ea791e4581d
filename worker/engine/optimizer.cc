#include "worker/engine/optimizer.h"

#include <algorithm>

#include "absl/strings/match.h"

namespace tabgen {
namespace {

const double kBeta1 = 0.9;
const double kBeta2 = 0.98;
constexpr double kEpsilon = 1e-8;
// For a loss that is summed over a row's slots.
const double kLargestGradientNorm = 2;
// The average reaches back over about this share of the steps so far.
const double kAveragedShare = 0.2;

enum GroupIndex { kBackbone, kEmbeddings, kHeads, kVectors };

GroupIndex GroupOf(const std::string& name, const at::Tensor& tensor) {
  if (tensor.dim() == 1) return kVectors;
  if (absl::EndsWith(name, ".embedding")) return kEmbeddings;
  return absl::EndsWith(name, ".head") ? kHeads : kBackbone;
}

}  // namespace

Optimizer::Optimizer(const TensorMap& weights, const TrainOptions& options) {
  const double rate = options.learning_rate;
  groups_ = {{rate, options.weight_decay},
             {rate * options.embedding_rate_factor, options.weight_decay * 1},
             {rate * options.head_rate_factor, options.weight_decay * 1},
             {rate, 0}};
  int64_t total = 0;
  for (const auto& [name, tensor] : weights) {
    if (!tensor.requires_grad()) continue;
    Group& group = groups_[GroupOf(name, tensor)];
    group.members.push_back(tensor);
    group.size += tensor.numel();
    total += tensor.numel();
  }

  const at::NoGradGuard no_gradients;
  weights_ = weights.begin()->second.new_empty({total}, at::kFloat);
  gradients_ = at::zeros_like(weights_);
  first_moments_ = at::zeros_like(weights_);
  second_moments_ = at::zeros_like(weights_);
  int64_t offset = 0;
  for (const Group& group : groups_) {
    for (const at::Tensor& tensor : group.members) {
      tensor.set_data(weights_.narrow(0, offset, tensor.numel()).view_as(tensor).copy_(tensor));
      tensor.mutable_grad() = gradients_.narrow(0, offset, tensor.numel()).view_as(tensor);
      offset += tensor.numel();
    }
  }
  average_ = weights_.clone();
}

void Optimizer::Step(int64_t step, double rate_share) {
  const at::NoGradGuard no_gradients;
  const at::Tensor excess = (gradients_.dot(gradients_).sqrt_() / kLargestGradientNorm).clamp_min_(1);
  const at::Tensor step_count = at::full({}, step, weights_.options());
  int64_t offset = 0;
  for (const Group& group : groups_) {
    const auto part = [&](const at::Tensor& buffer) { return buffer.narrow(0, offset, group.size); };
    at::_fused_adamw_(part(weights_), part(gradients_), part(first_moments_), part(second_moments_),
                      /*max_exp_avg_sqs=*/{}, step_count, group.learning_rate * rate_share, kBeta1,
                      kBeta2, group.weight_decay, kEpsilon, /*amsgrad=*/false, /*maximize=*/false,
                      /*grad_scale=*/excess);
    offset += group.size;
  }
  gradients_.zero_();
  average_.lerp_(weights_, std::min(1.0, 1 / (kAveragedShare * static_cast<double>(step))));
}

TensorMap Optimizer::State() const {
  return {{"weights", weights_},
          {"first_moments", first_moments_},
          {"second_moments", second_moments_},
          {"average", average_}};
}

}  // namespace tabgen
