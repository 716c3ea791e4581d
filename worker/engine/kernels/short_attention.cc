#include "worker/engine/kernels/short_attention.h"

#include <algorithm>
#include <array>
#include <span>

#include "worker/engine/kernels/octets.h"

namespace tabgen::kernels {
namespace {

// Heads are taken four at a time, and transposed so that lane i of each vector belongs to head
// i % 4. Scores, softmax and blend then need no sums across the lanes.
constexpr int64_t kGroup = 4;
// How many steps along the paths ahead keys and values are fetched.
constexpr int64_t kAhead = 12;

template <typename Vector>
using Group = std::array<Vector, kGroup>;

// Each half is a 4 by 4 matrix of its own.
template <typename Vector>
Group<Vector> Transposed(const Group<Vector>& x) {
  const auto low = [](Vector a, Vector b) {
    return __builtin_shufflevector(a, b, 0, 8, 1, 9, 4, 12, 5, 13);
  };
  const auto high = [](Vector a, Vector b) {
    return __builtin_shufflevector(a, b, 2, 10, 3, 11, 6, 14, 7, 15);
  };
  const Group<Vector> y = {low(x[0], x[2]), high(x[0], x[2]), low(x[1], x[3]), high(x[1], x[3])};
  return {low(y[0], y[2]), high(y[0], y[2]), low(y[1], y[3]), high(y[1], y[3])};
}

// What Transposed gives for four times the same head.
Group<Pairs> Repeated(Pairs x) {
  return {__builtin_shufflevector(x, x, 0, 0, 0, 0, 4, 4, 4, 4),
          __builtin_shufflevector(x, x, 1, 1, 1, 1, 5, 5, 5, 5),
          __builtin_shufflevector(x, x, 2, 2, 2, 2, 6, 6, 6, 6),
          __builtin_shufflevector(x, x, 3, 3, 3, 3, 7, 7, 7, 7)};
}

Pairs PackHead(const float* head) { return Pack(Load<Octet>(head), Load<Octet>(head + 8)); }

}  // namespace

template <bool kSharesKeys>
class ShortAttention::Kernel {
 public:
  Kernel(ShortAttention& attention, const Paths& paths)
      : heads_(attention.options_.heads),
        score_unit_(attention.options_.score_unit),
        lines_(kSharesKeys ? 1 : (heads_ + kGroup - 1) / kGroup * kGroup),
        paths_(paths) {
    size_t nodes = 0;
    for (const int64_t edge : std::span(paths.edges).first(paths.edges.size() - 1)) {
      nodes = std::max<size_t>(nodes, paths.nodes[edge] + 1);
    }
    attention.cache_.resize(std::max(attention.cache_.size(), nodes * lines_));
    attention.weights_.resize(
        std::max(attention.weights_.size(), (paths.nodes.size() + 1) * kGroup));
    cache_ = attention.cache_.data();
    weights_ = attention.weights_.data();
  }

  void Run(const float* qkv, float* output) const {
    const int64_t width = heads_ * Shorts::kEntries;
    const int64_t key_width = kSharesKeys ? Shorts::kEntries : width;
    for (size_t i = 0; i + 1 < paths_.edges.size(); ++i) {
      const int64_t begin = paths_.edges[i];
      const int64_t end = paths_.edges[i + 1];
      for (int64_t head = 0; head < heads_; head += kGroup) {
        Remember(paths_.nodes[begin], head, qkv + width, qkv + width + key_width);
        const Octet highest = Score(PackGroup(qkv, head), head, begin, end);
        Blend(head, begin, end, Exponentiate(highest, end - begin), output);
      }
      qkv += width + 2 * key_width;
      output += width;
    }
  }

 private:
  // A group that overhangs the heads repeats the last one.
  Group<Pairs> PackGroup(const float* heads, int64_t first) const {
    const auto head = [&](int64_t i) {
      return PackHead(heads + std::min(first + i, heads_ - 1) * Shorts::kEntries);
    };
    return Transposed<Pairs>({head(0), head(1), head(2), head(3)});
  }

  KeyValue* LinesOf(int32_t node, int64_t head) const {
    return kSharesKeys ? cache_ + node : cache_ + node * lines_ + head;
  }

  void Remember(int32_t node, int64_t head, const float* keys, const float* values) const {
    KeyValue* const lines = LinesOf(node, head);
    const auto remember = [&](const float* heads, Shorts KeyValue::* part) {
      if constexpr (kSharesKeys) {
        StorePairs(PackHead(heads), lines->*part);
      } else {
        const Group<Pairs> group = PackGroup(heads, head);
#pragma GCC unroll 4
        for (int64_t i = 0; i < kGroup; ++i) StorePairs(group[i], lines[i].*part);
      }
    };
    remember(keys, &KeyValue::key);
    remember(values, &KeyValue::value);
  }

  Group<Pairs> Recall(int64_t step, int64_t head, Shorts KeyValue::* part) const {
    const KeyValue* const lines = LinesOf(paths_.nodes[step], head);
    if constexpr (kSharesKeys) return Repeated(LoadPairs(lines->*part));
    return {LoadPairs(lines[0].*part), LoadPairs(lines[1].*part), LoadPairs(lines[2].*part),
            LoadPairs(lines[3].*part)};
  }

  // Each ancestor lies in another part of a cache that is larger than the core's.
  void Prefetch(int64_t step, int64_t head) const {
    const KeyValue* const lines =
        LinesOf(paths_.nodes[std::min(step, std::ssize(paths_.nodes) - 1)], head);
#pragma GCC unroll 4
    for (int64_t i = 0; i < (kSharesKeys ? 1 : kGroup); ++i) __builtin_prefetch(lines + i);
  }

  // Writes the scores [steps, kGroup], and returns each head's highest. The steps are made even by
  // taking the last one twice.
  Octet Score(const Group<Pairs>& query, int64_t head, int64_t begin, int64_t end) const {
    const auto dots = [&](int64_t step) {
      Prefetch(step + kAhead, head);
      const Group<Pairs> key = Recall(step, head, &KeyValue::key);
      return MultiplyPairs(query[0], key[0]) + MultiplyPairs(query[1], key[1]) +
             MultiplyPairs(query[2], key[2]) + MultiplyPairs(query[3], key[3]);
    };
    Octet highest = Octet{} - kShortLength * kShortLength;
    for (int64_t step = begin; step < end; step += 2) {
      const Pairs a = dots(step);
      const Pairs b = dots(std::min(step + 1, end - 1));
      const Octet scores = ToFloats(__builtin_shufflevector(a, b, 0, 1, 2, 3, 12, 13, 14, 15) +
                                    __builtin_shufflevector(a, b, 4, 5, 6, 7, 8, 9, 10, 11));
      highest = Max(highest, scores);
      Store(scores, weights_ + (step - begin) * kGroup);
    }
    return Max(highest, SwapHalves(highest));
  }

  // Turns the scores into weights, and returns each head's sum of them.
  Octet Exponentiate(Octet highest, int64_t steps) const {
    Octet sums = {};
    Octet weights = {};
    for (float* at = weights_; at < weights_ + steps * kGroup; at += 8) {
      weights = Exp((Load<Octet>(at) - highest) * score_unit_);
      Store(weights, at);
      sums += weights;
    }
    sums += SwapHalves(sums);
    return steps % 2 == 0 ? sums : sums - weights;
  }

  void Blend(int64_t head, int64_t begin, int64_t end, Octet sums, float* output) const {
    // Both halves of a pair are read at the top of an integer. The low one is then only noise
    // below the high one's last bit.
    constexpr float kTop = 1 << 16;
    Group<Octet> lows = {};
    Group<Octet> highs = {};
    for (int64_t step = begin; step < end; ++step) {
      const Quad four = Load<Quad>(weights_ + (step - begin) * kGroup);
      const Octet weights = __builtin_shufflevector(four, four, 0, 1, 2, 3, 0, 1, 2, 3);
      const Group<Pairs> value = Recall(step, head, &KeyValue::value);
#pragma GCC unroll 4
      for (int64_t i = 0; i < kGroup; ++i) {
        lows[i] += weights * ToFloats(value[i] << 16);
        highs[i] += weights * ToFloats(value[i]);
      }
    }
    const Octet scale = 1 / (sums * kTop);
    const auto write = [&](const Group<Octet>& x, float* target) {
      const Group<Octet> by_head =
          Transposed<Octet>({x[0] * scale, x[1] * scale, x[2] * scale, x[3] * scale});
#pragma GCC unroll 4
      for (int64_t i = 0; i < kGroup; ++i) {
        if (head + i < heads_) Store(by_head[i], target + (head + i) * Shorts::kEntries);
      }
    };
    write(lows, output);
    write(highs, output + 8);
  }

  int64_t heads_;
  float score_unit_;
  // In the cache, for each node.
  int64_t lines_;
  const Paths& paths_;
  KeyValue* cache_;
  float* weights_;
};

void ShortAttention::Attend(const Paths& paths, const float* qkv, float* output) {
  const auto run = [&](const auto& kernel) { WithOctets([=] { kernel.Run(qkv, output); }); };
  options_.shares_keys ? run(Kernel<true>(*this, paths)) : run(Kernel<false>(*this, paths));
}

}  // namespace tabgen::kernels
