#include "worker/engine/small_product.h"

#include "ATen/Parallel.h"
#include "torch/csrc/autograd/custom_function.h"

#include "worker/engine/kernels/small_product.h"

namespace tabgen {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

// Beyond this many entries, libtorch wins if it has several threads to use.
constexpr int64_t kLargestRightSide = 128 * 1024;

kernels::MatrixView ViewOf(const at::Tensor& matrix) {
  return {matrix.const_data_ptr<float>(), matrix.size(0), matrix.size(1), matrix.stride(0),
          matrix.stride(1)};
}

at::Tensor AddTo(at::Tensor output, const at::Tensor& a, const at::Tensor& b) {
  AddProduct(ViewOf(a), ViewOf(b), output.data_ptr<float>());
  return output;
}

at::Tensor Product(const at::Tensor& a, const at::Tensor& b) {
  return AddTo(a.new_zeros({a.size(0), b.size(1)}), a, b);
}

struct SmallProduct : torch::autograd::Function<SmallProduct> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& start, const at::Tensor& a,
                            const at::Tensor& b) {
    context->save_for_backward({a, b});
    return AddTo(a.new_empty({a.size(0), b.size(1)}).copy_(start), a, b);
  }

  // Autograd sums the gradient of a `start` that was broadcast.
  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const at::Tensor& incoming = gradients[0];
    return {incoming, context->needs_input_grad(1) ? Product(incoming, saved[1].t()) : at::Tensor(),
            context->needs_input_grad(2) ? Product(saved[0].t(), incoming) : at::Tensor()};
  }
};

}  // namespace

at::Tensor AddSmallProduct(const at::Tensor& start, const at::Tensor& a, const at::Tensor& b) {
  TORCH_CHECK(a.size(1) == b.size(0), "cannot multiply ", a.sizes(), " and ", b.sizes());
  const bool is_small = b.numel() <= kLargestRightSide || at::in_parallel_region();
  return a.is_cpu() && is_small && kernels::SmallProductIsFast() ? SmallProduct::apply(start, a, b)
                                                                 : at::addmm(start, a, b);
}

}  // namespace tabgen
