#include "worker/engine/layer_norm.h"

#include "ATen/Parallel.h"
#include "torch/csrc/autograd/custom_function.h"

#include "worker/engine/kernels/layer_norm.h"

namespace tabgen {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

constexpr int64_t kRowsPerTask = 256;

kernels::LayerNorm Operands(const at::Tensor& x, const at::Tensor& gain, bool centred,
                            double epsilon) {
  return {.bf16 = x.scalar_type() == at::kBFloat16,
          .centred = centred,
          .width = x.size(1),
          .epsilon = static_cast<float>(epsilon),
          .input = x.const_data_ptr(),
          .gain = gain.const_data_ptr<float>()};
}

struct FusedLayerNorm : torch::autograd::Function<FusedLayerNorm> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& x, const at::Tensor& gain,
                            const at::Tensor& bias, bool centred, double epsilon) {
    context->save_for_backward({x, gain});
    context->saved_data["centred"] = centred;
    context->saved_data["epsilon"] = epsilon;
    at::Tensor output = at::empty_like(x);
    at::parallel_for(0, x.size(0), kRowsPerTask, [&](int64_t begin, int64_t end) {
      LayerNormForward(Operands(x, gain, centred, epsilon), bias.const_data_ptr<float>(), begin,
                       end, output.data_ptr());
    });
    return output;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    variable_list results = {
        at::empty_like(saved[0]), at::zeros_like(saved[1]), at::zeros_like(saved[1]), {}, {}};
    LayerNormBackward(Operands(saved[0], saved[1], context->saved_data["centred"].toBool(),
                               context->saved_data["epsilon"].toDouble()),
                      saved[0].size(0), gradients[0].contiguous().const_data_ptr(),
                      results[0].data_ptr(), results[1].data_ptr<float>(),
                      results[2].data_ptr<float>());
    return results;
  }
};

}  // namespace

LayerNorm::LayerNorm(const TensorMap& weights, const std::string& name, double epsilon)
    : gain_(weights.at(name + ".weight")),
      bias_(Find(weights, name + ".bias")),
      centred_(bias_.defined()),
      epsilon_(epsilon) {
  if (!centred_) bias_ = at::zeros_like(gain_);
}

at::Tensor LayerNorm::operator()(const at::Tensor& x) const {
  if (x.is_cpu() && x.size(1) % kernels::kNormWidthMultiple == 0) {
    return FusedLayerNorm::apply(x.contiguous(), gain_, bias_, centred_, epsilon_);
  }
  if (!centred_) return at::rms_norm(x, gain_.sizes(), gain_.to(x.dtype()), epsilon_);
  return at::layer_norm(x, gain_.sizes(), gain_.to(x.dtype()), bias_.to(x.dtype()), epsilon_);
}

}  // namespace tabgen
