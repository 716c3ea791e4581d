// Each fused or packed operator against libtorch's plain ones, forwards and backwards.

#include <algorithm>
#include <functional>
#include <utility>

#include "tests/worker/engine/engine_testing.h"
#include "worker/engine/attention.h"
#include "worker/engine/layer_norm.h"
#include "worker/engine/linear.h"
#include "worker/engine/mixture.h"
#include "worker/engine/routed_linear.h"
#include "worker/engine/small_product.h"

namespace tabgen {
namespace {

using Operator = std::function<at::Tensor(const at::Tensor&)>;

// Compares outputs and gradients, on the first `rows` rows.
void ExpectSame(const Operator& actual, const Operator& expected, const at::Tensor& input,
                int64_t rows, double tolerance) {
  const auto run = [&](const Operator& op) {
    const at::Tensor x = input.clone().requires_grad_();
    const at::Tensor y = op(x).slice(0, 0, rows).to(at::kFloat);
    (y * at::arange(y.numel(), y.options()).sin().view_as(y)).sum().backward();
    return std::pair(y.detach(), x.grad());
  };
  const auto [output, gradient] = run(actual);
  const auto [expected_output, expected_gradient] = run(expected);
  EXPECT_TRUE(Close(output, expected_output, tolerance));
  EXPECT_TRUE(Close(gradient, expected_gradient, tolerance));
}

class OperatorsTest : public testing::TestWithParam<bool> {
 protected:
  OperatorsTest() { at::manual_seed(1); }

  static Compute compute() { return TestCompute(/*bf16=*/GetParam()); }
  static double tolerance() { return GetParam() ? 3e-2 : 1e-4; }
  static at::Tensor Random(at::IntArrayRef shape) {
    return at::randn(shape).to(DeviceOf(compute()), TypeOf(compute()));
  }
};

INSTANTIATE_TEST_SUITE_P(Bf16, OperatorsTest, testing::Bool());

TEST_P(OperatorsTest, TreeAttentionMatchesAttentionOverWholeRows) {
  const Batch batch = WholeBatch(ExampleRows(60, 1));
  const int64_t used_nodes = 1 + std::ranges::max(batch.last_nodes);
  ASSERT_LT(used_nodes, 60) << "prefixes are not shared";
  for (const int64_t head_width : {16, 48}) {
    for (const AttentionHeads heads : {AttentionHeads{3, 3}, AttentionHeads{6, 2}}) {
      const auto attend = [&](Attention::Kernels kernels) {
        return [&, kernels](const at::Tensor& qkv) {
          return BatchAttention(batch, kernels).Attend(0, qkv, heads);
        };
      };
      ExpectSame(attend(Attention::Kernels::kFastest), attend(Attention::Kernels::kPlain),
                 Random({batch.tree.size(), (heads.queries + 2 * heads.key_values) * head_width}),
                 used_nodes, tolerance());
    }
  }
}

TEST_P(OperatorsTest, CachedAttentionMatchesItsPlainForm) {
  PrefixTree tree;
  CachedAttention fastest(tree);
  CachedAttention plain(tree, Attention::Kernels::kPlain);
  for (int32_t step = 0; step < 5; ++step) {
    const int32_t first = tree.size();
    // Parents of every depth, so that the paths differ in length.
    for (int32_t parent = Prefix::kNoParent; parent < first; ++parent) tree.Add({parent, step});
    tree.Seal(first);
    const at::Tensor qkv = Random({tree.size() - first, 128});
    EXPECT_TRUE(Close(fastest.Attend(0, qkv, {4, 2}), plain.Attend(0, qkv, {4, 2}), tolerance()));
  }
}

TEST_P(OperatorsTest, FrozenLinearWithLoraMatchesItsMergedWeight) {
  const at::Device device = DeviceOf(compute());
  TensorMap weights = {{"x.weight", at::randn({48, 80}, device)},
                       {"x.bias", at::randn({80}, device)},
                       {"x.lora_scale", at::full({}, 2.0)},
                       {"x.lora_a", at::randn({48, 4}, device).requires_grad_()},
                       {"x.lora_b", at::randn({4, 80}, device).requires_grad_()}};
  const Linear linear(weights, "x", compute());
  MergeLora(weights, "x", at::kFloat);
  ASSERT_EQ(weights.size(), 2);
  const auto merged = [&](const at::Tensor& x) {
    return x.to(at::kFloat).mm(weights["x.weight"]) + weights["x.bias"];
  };
  ExpectSame(linear, merged, Random({20, 48}), 20, tolerance());
}

TEST_P(OperatorsTest, LayerNormMatchesLibtorchs) {
  const at::Tensor x = Random({9, 48}) * 3 + 1;
  const at::Tensor parameters = Random({2, 48}).to(at::kFloat);
  const auto fused = [](const at::Tensor& input, const at::Tensor& p) {
    return LayerNorm({{"n.weight", p[0]}, {"n.bias", p[1]}}, "n", 1e-3)(input);
  };
  const auto plain = [](const at::Tensor& input, const at::Tensor& p) {
    return at::layer_norm(input.to(at::kFloat), {48}, p[0], p[1], 1e-3);
  };
  ExpectSame([&](const at::Tensor& input) { return fused(input, parameters); },
             [&](const at::Tensor& input) { return plain(input, parameters); }, x, 9, tolerance());
  ExpectSame(std::bind_front(fused, x), std::bind_front(plain, x), parameters, 9, tolerance());
}

TEST_P(OperatorsTest, RmsNormMatchesLibtorchs) {
  const at::Tensor gain = Random({48}).to(at::kFloat);
  ExpectSame(
      LayerNorm({{"n.weight", gain}}, "n", 1e-3),
      [&](const at::Tensor& x) { return at::rms_norm(x.to(at::kFloat), {48}, gain, 1e-3); },
      Random({9, 48}) * 3 + 1, 9, tolerance());
}

TEST_P(OperatorsTest, EachNodeGoesToItsSlotsExpert) {
  const at::Tensor copies = Random({3, 32, 16}).to(at::kFloat);
  TensorMap weights = {{"x.weight", copies[0]}};
  CopyForEachSlot(weights, "x", 3);
  for (int64_t slot = 0; const std::string& copy : CopiesOf(weights, "x")) {
    weights[copy + ".weight"] = copies[slot++].clone().requires_grad_();
  }
  const std::vector<int32_t> slots = {2, 0, 2, 2, 0, 2, 2};
  const RoutedLinear routed(weights, "x", compute());
  Routes routes(slots);
  const auto one_by_one = [&](const at::Tensor& x) {
    const at::Tensor own = copies.index_select(0, Indices(slots, x.device()));
    return x.to(at::kFloat).unsqueeze(1).bmm(own).squeeze(1);
  };
  ExpectSame([&](const at::Tensor& x) { return routed(x, routes, {}); }, one_by_one,
             Random({7, 32}), 7, tolerance());
}

TEST(SmallProductTest, MatchesLibtorchsWithRaggedEdges) {
  at::manual_seed(1);
  for (const int64_t size : {1, 7, 16, 33, 70}) {
    // All three operands are parts of one input, so each one's gradient counts.
    const auto with = [&](auto add_product) {
      return [=](const at::Tensor& x) {
        return add_product(x[0].slice(0, 0, size), x.slice(0, 0, 21), x.slice(0, 0, size).t());
      };
    };
    ExpectSame(with(AddSmallProduct),
               with([](const auto&... operands) { return at::addmm(operands...); }),
               at::randn({70, 75}, DeviceOf(TestCompute())), 21, 1e-4);
  }
}

TEST(MixtureTest, MatchesItsPlainForm) {
  at::manual_seed(1);
  const at::Device device = DeviceOf(TestCompute());
  const at::Tensor points = at::linspace(-3, 3, 37, device);
  ExpectSame([&](const at::Tensor& x) { return MixtureLogDensity(x, points); },
             [&](const at::Tensor& x) { return PlainMixtureLogDensity(x, points); },
             at::randn({70, 12}, device), 70, 1e-4);
}

TEST(MixtureTest, StaysFiniteFarFromEveryComponent) {
  const at::Tensor parameters = at::tensor({0.0F, 50.0F, 12.0F}).unsqueeze(0).requires_grad_();
  const at::Tensor density = MixtureLogDensity(parameters, at::linspace(-3, 3, 5));
  density.sum().backward();
  EXPECT_TRUE(density.isfinite().all().item<bool>());
  EXPECT_TRUE(parameters.grad().isfinite().all().item<bool>());
}

}  // namespace
}  // namespace tabgen
