#include "worker/engine/slot_expert.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "worker/engine/mixture.h"
#include "worker/engine/slot_layers.h"
#include "worker/engine/small_product.h"

namespace tabgen {
namespace {

constexpr int64_t kMixtureComponents = 6;
// A number that occurs this often is learned about on its own, like 40 among weekly hours.
constexpr int64_t kCountForOwnFeature = 20;
// The pretrained model's first guesses know nothing of the table, so they start out faint.
constexpr double kPretrainedHeadScale = 0.1;
// A small feature learns slowly, so the smooth ones explain what they can first.
constexpr double kOwnFeatureSize = 0.5;
constexpr double kMostWaves = 48;
// Standard deviations of the initial entries.
constexpr double kScoreVectorSize = 0.1;
constexpr double kSymbolVectorSize = 0.05;

// [symbols, features]: the rank's normal score, ever finer and fainter waves over the rank, and a
// feature of its own for each symbol that needs one.
at::Tensor Features(const Slot& slot, const at::Tensor& points) {
  const auto rows = SymbolCounts(slot).sum().item<double>();
  const auto wave_count = std::min<int64_t>(slot.ordered_symbols - 1,
                                            std::lround(std::min(std::cbrt(rows), kMostWaves)));
  // More rows can fill in finer detail.
  const double fading = std::clamp(5 - std::log10(rows), 0.5, 1.0);
  const at::Tensor frequencies = at::arange(1, wave_count + 1, at::kFloat);
  const at::Tensor waves =
      at::outer(at::special_ndtr(points), frequencies * std::numbers::pi).cos() /
      frequencies.pow(fading);
  const int64_t size = std::ssize(slot.symbols);
  const at::Tensor smooth = at::constant_pad_nd(at::cat({points.unsqueeze(1), waves}, 1),
                                                {0, 0, 0, size - slot.ordered_symbols});
  std::vector<int32_t> own;
  for (int32_t i = 0; i < size; ++i) {
    const Symbol& symbol = slot.symbols[i];
    if (i >= slot.ordered_symbols || (!symbol.is_span && symbol.count >= kCountForOwnFeature)) {
      own.push_back(i);
    }
  }
  return at::cat(
      {smooth, kOwnFeatureSize / fading * at::eye(size).index_select(1, Indices(own, at::kCPU))},
      1);
}

// Components of equal weight that together are close to a normal curve around 0.
at::Tensor InitialMixture(double deviation) {
  constexpr double kSpread = 0.9;
  constexpr double kLogPrecision = 0.3;
  return at::cat({at::full(kMixtureComponents, -std::log(kMixtureComponents)),
                  at::linspace(-kSpread, kSpread, kMixtureComponents),
                  at::full(kMixtureComponents, kLogPrecision - std::log(deviation))});
}

// [symbols, width]: the mean of each symbol's rows of `token_vectors`.
at::Tensor SymbolVectors(const Slot& slot, const at::Tensor& token_vectors) {
  std::vector<at::Tensor> vectors;
  vectors.reserve(slot.symbols.size());
  for (const Symbol& symbol : slot.symbols) {
    vectors.push_back(MeanOfRows(token_vectors, symbol.tokens));
  }
  return at::stack(vectors);
}

// The vectors for `features` that best give each symbol its row of `vectors`. The ridge keeps
// rare symbols and fine waves from taking large ones.
at::Tensor FitToFeatures(const at::Tensor& features, const at::Tensor& vectors) {
  const at::Tensor gram = features.t().mm(features) + at::eye(features.size(1));
  return at::linalg_solve(gram, features.t().mm(vectors)).contiguous();
}

}  // namespace

SlotExpert::SlotExpert(const TensorMap& weights, int64_t slot)
    : embedding_(weights.at(SlotTensor(slot, "embedding"))),
      head_(weights.at(SlotTensor(slot, "head"))),
      head_bias_(weights.at(SlotTensor(slot, "head_bias"))),
      features_(Find(weights, SlotTensor(slot, "features"))),
      points_(Find(weights, SlotTensor(slot, "points"))),
      regression_(Find(weights, SlotTensor(slot, "regression"))),
      deviation_(Find(weights, SlotTensor(slot, "deviation"))),
      prior_(Find(weights, SlotTensor(slot, "prior"))) {}

at::Tensor SlotExpert::Embeddings() const {
  return features_.defined() ? AddSmallProduct(embedding_.new_zeros({1}), features_, embedding_)
                             : embedding_;
}

at::Tensor SlotExpert::Logits(const at::Tensor& hidden, const at::Tensor& scores) const {
  at::Tensor outputs = AddSmallProduct(head_bias_, hidden, head_);
  if (!features_.defined()) return outputs;

  const int64_t features = features_.size(1);
  const int64_t components = (outputs.size(1) - features) / 3;
  const auto parts = outputs.split_with_sizes({features, components, components, components}, 1);
  const at::Tensor centres = at::addcmul(scores.mv(regression_).unsqueeze(1), parts[2], deviation_);
  at::Tensor density = MixtureLogDensity(at::cat({parts[1], centres, parts[3]}, 1), points_);
  if (const int64_t unordered = symbol_count() - points_.size(0); unordered > 0) {
    density = at::constant_pad_nd(density, {0, unordered});
  }
  return AddSmallProduct(density + prior_, parts[0], features_.t());
}

at::Tensor SlotExpert::SampledLoss(const at::Tensor& hidden, const at::Tensor& symbols,
                                   const Rivals& rivals) const {
  const at::Tensor log_chances =
      at::tensor(at::ArrayRef(rivals.log_chances.data(), rivals.log_chances.size()))
          .to(hidden.device(), at::kFloat, /*non_blocking=*/true);
  const at::Tensor bias = head_bias_ - log_chances;
  const at::Tensor others = Indices(rivals.symbols, hidden.device());
  const at::Tensor own =
      (hidden * head_.index_select(1, symbols).t()).sum(1) + bias.index_select(0, symbols);
  const at::Tensor logits =
      AddSmallProduct(bias.index_select(0, others), hidden, head_.index_select(1, others));
  // A right symbol that is a rival too must not count twice.
  const at::Tensor all = at::cat(
      {own.unsqueeze(1), logits.masked_fill_(symbols.unsqueeze(1) == others, -INFINITY)}, 1);
  // The second term has no gradient. It brings the loss near to that of the whole softmax.
  return at::cross_entropy_loss(all, at::zeros_like(symbols), /*weight=*/{}, at::Reduction::Sum) -
         log_chances.index_select(0, symbols).sum();
}

void AddSlotExpert(TensorMap& weights, int64_t index, const Slot& slot, const Copula& copula,
                   int64_t width, const PretrainedWeights* pretrained, at::Generator& generator) {
  const int64_t size = std::ssize(slot.symbols);
  const at::Tensor log_shares = (SymbolCounts(slot) / SymbolCounts(slot).sum()).log();
  at::Tensor embedding = at::zeros({size, width});
  at::Tensor head = at::zeros({size, width});
  at::Tensor head_bias = log_shares;
  if (pretrained != nullptr) {
    embedding = SymbolVectors(slot, pretrained->token_inputs);
    head = SymbolVectors(slot, pretrained->token_outputs);
    head = (head - head.mean(0)) * kPretrainedHeadScale;
  }

  if (slot.ordered_symbols > 0) {
    const at::Tensor points = NormalScores(slot);
    const at::Tensor features = Features(slot, points);
    const at::Tensor mixture = InitialMixture(copula.deviations[index].item<double>());
    const at::Tensor density = MixtureLogDensity(InitialMixture(1).unsqueeze(0), points).squeeze(0);
    weights[SlotTensor(index, "regression")] = copula.coefficients[index].clone().requires_grad_();
    weights[SlotTensor(index, "deviation")] = copula.deviations[index].clone();
    weights[SlotTensor(index, "points")] = points;
    weights[SlotTensor(index, "features")] = features;
    weights[SlotTensor(index, "prior")] =
        log_shares - at::constant_pad_nd(density, {0, size - slot.ordered_symbols});
    embedding = FitToFeatures(features, embedding);
    head = at::constant_pad_nd(FitToFeatures(features, head), {0, 0, 0, mixture.size(0)});
    head_bias = at::cat({at::zeros(features.size(1)), mixture});
    // The score must be readable from the start, whatever the number's tokens were.
    embedding[0].add_(at::randn(width, generator), kScoreVectorSize);
  }
  if (pretrained == nullptr) {
    embedding.add_(at::randn(embedding.sizes(), generator), kSymbolVectorSize);
  }

  weights[SlotTensor(index, "embedding")] = embedding.requires_grad_();
  weights[SlotTensor(index, "head")] = head.t().contiguous().requires_grad_();
  weights[SlotTensor(index, "head_bias")] = head_bias.requires_grad_();
}

}  // namespace tabgen
