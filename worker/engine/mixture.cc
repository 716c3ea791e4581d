#include "worker/engine/mixture.h"

#include "ATen/Parallel.h"
#include "torch/csrc/autograd/custom_function.h"

#include "worker/engine/kernels/mixture_density.h"

namespace tabgen {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

constexpr int64_t kRowsPerTask = 32;

kernels::MixtureDensity Operands(const at::Tensor& parameters, const at::Tensor& points) {
  return {.components = parameters.size(1) / 3,
          .point_count = points.numel(),
          .points = points.const_data_ptr<float>(),
          .parameters = parameters.const_data_ptr<float>()};
}

struct FusedMixture : torch::autograd::Function<FusedMixture> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& parameters,
                            const at::Tensor& points) {
    at::Tensor output = parameters.new_empty({parameters.size(0), points.numel()});
    at::parallel_for(0, parameters.size(0), kRowsPerTask, [&](int64_t begin, int64_t end) {
      MixtureDensityForward(Operands(parameters, points), begin, end, output.data_ptr<float>());
    });
    context->save_for_backward({parameters, points, output});
    return output;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const at::Tensor incoming = gradients[0].contiguous();
    at::Tensor gradient = at::empty_like(saved[0]);
    at::parallel_for(0, gradient.size(0), kRowsPerTask, [&](int64_t begin, int64_t end) {
      MixtureDensityBackward(Operands(saved[0], saved[1]), begin, end,
                             saved[2].const_data_ptr<float>(), incoming.const_data_ptr<float>(),
                             gradient.data_ptr<float>());
    });
    return {gradient, at::Tensor()};
  }
};

}  // namespace

at::Tensor MixtureLogDensity(const at::Tensor& parameters, const at::Tensor& points) {
  return parameters.is_cpu() ? FusedMixture::apply(parameters.contiguous(), points)
                             : PlainMixtureLogDensity(parameters, points);
}

at::Tensor PlainMixtureLogDensity(const at::Tensor& parameters, const at::Tensor& points) {
  const std::vector<at::Tensor> parts = parameters.unsqueeze(2).chunk(3, 1);  // [rows, K, 1]
  const at::Tensor precision = parts[2].exp();
  const at::Tensor u = (points - parts[1]) * precision;  // [rows, K, points]
  const at::Tensor base = (1 / (1 + u * u / kernels::kDegrees)).clamp_min(kernels::kLeastBase);
  return ((parts[0].exp() * precision * base.pow(8)).sum(1) + kernels::kLeastDensity).log();
}

}  // namespace tabgen
