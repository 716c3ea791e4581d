#include "worker/engine/linear.h"

#include <algorithm>
#include <cmath>

#include "ATen/core/dispatch/Dispatcher.h"
#include "torch/csrc/autograd/custom_function.h"

#include "worker/engine/small_product.h"

namespace tabgen {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

constexpr auto kLoraA = ".lora_a";
constexpr auto kLoraB = ".lora_b";
constexpr auto kLoraScale = ".lora_scale";
// The number of rows that oneDNN lays the weights out for.
constexpr int64_t kTypicalRows = 512;

// libtorch offers oneDNN's packed products only as operators that are looked up by name.
at::Tensor Call(const c10::OperatorHandle& op, torch::jit::Stack arguments) {
  op.callBoxed(arguments);
  return arguments.front().toTensor();
}

bool CanPack(Compute compute) {
  if (compute.on_gpu() || !at::hasMKLDNN()) return false;
  if (!compute.bf16) return true;
  torch::jit::Stack result;
  c10::Dispatcher::singleton()
      .findSchemaOrThrow("mkldnn::_is_mkldnn_bf16_supported", "")
      .callBoxed(result);
  return result.front().toBool();
}

// `matrix` is [out, in].
at::Tensor Pack(const at::Tensor& matrix) {
  static const auto reorder =
      c10::Dispatcher::singleton().findSchemaOrThrow("mkldnn::_reorder_linear_weight", "");
  return Call(reorder, {matrix.contiguous(), kTypicalRows});
}

at::Tensor PackedProduct(const at::Tensor& x, const at::Tensor& packed, const c10::IValue& bias) {
  static const auto linear =
      c10::Dispatcher::singleton().findSchemaOrThrow("mkldnn::_linear_pointwise", "");
  return Call(linear, {x, packed, bias, "none", c10::List<std::optional<at::Scalar>>(), ""});
}

struct FrozenProduct : torch::autograd::Function<FrozenProduct> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& x, const at::Tensor& packed,
                            const at::Tensor& packed_transpose, const at::Tensor& bias) {
    context->saved_data["transpose"] = packed_transpose;
    return PackedProduct(x, packed, bias);
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    return {
        PackedProduct(gradients[0], context->saved_data["transpose"].toTensor(), {}), {}, {}, {}};
  }
};

}  // namespace

at::Tensor Dropout::operator()(const at::Tensor& x) const {
  if (share == 0) return x;
  return x * at::empty_like(x).bernoulli_(1 - share, generator).div_(1 - share);
}

Linear::Linear(const TensorMap& weights, const std::string& name, Compute compute)
    : weight_(weights.at(name + ".weight")),
      bias_(Find(weights, name + ".bias")),
      lora_a_(Find(weights, name + kLoraA)),
      lora_b_(Find(weights, name + kLoraB)) {
  if (!bias_.defined()) bias_ = weight_.new_zeros({weight_.size(1)});
  if (lora_a_.defined()) lora_scale_ = weights.at(name + kLoraScale).item<double>();
  if (weight_.requires_grad()) return;
  weight_ = weight_.to(TypeOf(compute));
  bias_ = bias_.to(TypeOf(compute));
  if (!CanPack(compute)) return;
  packed_ = Pack(weight_.t());
  if (std::ranges::any_of(weights,
                          [](const auto& entry) { return entry.second.requires_grad(); })) {
    packed_transpose_ = Pack(weight_);
  }
  weight_.reset();
}

at::Tensor Linear::operator()(const at::Tensor& x, const Dropout& dropout) const {
  const at::ScalarType type = x.scalar_type();
  at::Tensor y;
  if (!packed_.defined()) {
    y = type == at::kFloat ? AddSmallProduct(bias_, x, weight_)
                           : at::addmm(bias_.to(type), x, weight_.to(type));
  } else if (x.requires_grad()) {
    y = FrozenProduct::apply(x, packed_, packed_transpose_, bias_);
  } else {
    y = PackedProduct(x, packed_, bias_);
  }
  if (lora_a_.defined()) {
    y.addmm_(dropout(x).mm(lora_a_.to(type)), lora_b_.to(type), /*beta=*/1, lora_scale_);
  }
  return y;
}

void AddLora(TensorMap& weights, const std::string& name, int64_t rank, double scale,
             at::Generator& generator) {
  const at::IntArrayRef shape = weights.at(name + ".weight").sizes();
  weights[name + kLoraA] =
      at::randn({shape[0], rank}, generator).div_(std::sqrt(shape[0])).requires_grad_();
  weights[name + kLoraB] = at::zeros({rank, shape[1]}).requires_grad_();
  weights[name + kLoraScale] = at::full({}, scale);
}

void MergeLora(TensorMap& weights, const std::string& name, at::ScalarType type) {
  const auto take = [&](const char* part) { return weights.extract(name + part).mapped(); };
  at::Tensor& weight = weights.at(name + ".weight");
  if (weights.contains(name + kLoraA)) {
    weight = at::addmm(weight.to(at::kFloat), take(kLoraA).detach(), take(kLoraB).detach(),
                       /*beta=*/1, take(kLoraScale).item());
  }
  weight = weight.to(type);
}

}  // namespace tabgen
