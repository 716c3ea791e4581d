#include "worker/engine/kernels/short_product.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "worker/engine/kernels/octets.h"

namespace tabgen::kernels {
namespace {

constexpr int64_t kTileRows = 4;
constexpr int64_t kPanelOctets = 2;
constexpr int64_t kPanelWidth = 8 * kPanelOctets;
// Gives a row of zeros a length to divide by.
constexpr float kLeastSquare = 1e-20F;

// kPanelWidth of a matrix's outputs.
struct Panel {
  // Multiplies kRows rows, whose outputs are `stride` apart.
  template <int64_t kRows, bool kAdds>
  void Multiply(const int32_t* rows, const float* row_units, float* output) const {
    std::array<std::array<Pairs, kPanelOctets>, kRows> sums = {};
    for (int64_t k = 0; k < pairs; ++k) {
#pragma GCC unroll 8
      for (int64_t i = 0; i < kRows * kPanelOctets; ++i) {
        sums[i / 2][i % 2] += MultiplyPairs(Pairs{} + rows[i / 2 * pairs + k],
                                            LoadPairs(weights[k * kPanelOctets + i % 2]));
      }
    }
#pragma GCC unroll 8
    for (int64_t i = 0; i < kRows * kPanelOctets; ++i) {
      float* const target = output + i / 2 * stride + i % 2 * 8;
      Octet y = ToFloats(sums[i / 2][i % 2]) * row_units[i / 2] * Load<Octet>(units + i % 2 * 8) +
                Load<Octet>(bias + i % 2 * 8);
      if constexpr (kAdds) y += Load<Octet>(target);
      Store(y, target);
    }
  }

  int64_t pairs;
  int64_t stride;
  const Shorts* weights;
  const float* units;
  const float* bias;
};

}  // namespace

template <typename MapOf>
void ShortRows::SetMapped(std::span<const float> values, int64_t width, MapOf map_of) {
  units_.resize(values.size() / width);
  pairs_.resize(std::max(pairs_.size(), values.size() / 2));
  WithOctets([&] {
    // Two loops, so that no row waits for its own square root.
    for (int64_t row = 0; row < size(); ++row) {
      const auto map = map_of(row);
      Octet low_squares = {};
      Octet high_squares = {};
      for (int64_t at = row * width; at < (row + 1) * width; at += Shorts::kEntries) {
        const Octet low = map(Load<Octet>(&values[at]));
        const Octet high = map(Load<Octet>(&values[at + 8]));
        low_squares += low * low;
        high_squares += high * high;
      }
      units_[row] = std::sqrt(Sum(low_squares + high_squares) + kLeastSquare) / kShortLength;
    }
    int32_t* const target = pairs_.data();
    for (int64_t row = 0; row < size(); ++row) {
      const auto map = map_of(row);
      const float scale = 1 / units_[row];
      for (int64_t at = row * width; at < (row + 1) * width; at += Shorts::kEntries) {
        const Pairs pairs =
            Pack(map(Load<Octet>(&values[at])) * scale, map(Load<Octet>(&values[at + 8])) * scale);
        std::memcpy(target + at / 2, &pairs, sizeof(pairs));
      }
    }
  });
}

void ShortRows::Set(std::span<const float> values, int64_t width) {
  SetMapped(values, width, [](int64_t /*row*/) { return [](Octet x) { return x; }; });
}

void ShortRows::SetRectified(std::span<const float> values, int64_t width) {
  SetMapped(values, width, [](int64_t /*row*/) { return [](Octet x) { return Max(x, Octet{}); }; });
}

void ShortRows::SetStandardised(std::span<const float> values, int64_t width, float epsilon) {
  const float per_entry = 1 / static_cast<float>(width);
  means_.resize(values.size() / width);
  WithOctets([&] {
    for (const float* at = values.data(); float& mean : means_) {
      Octet sum = {};
      for (const float* const end = at + width; at != end; at += Shorts::kEntries) {
        sum += Load<Octet>(at) + Load<Octet>(at + 8);
      }
      mean = Sum(sum) * per_entry;
    }
  });
  SetMapped(values, width,
            [&](int64_t row) { return [mean = means_[row]](Octet x) { return x - mean; }; });
  const float variance_per_unit = kShortLength * kShortLength * per_entry;
  for (float& unit : units_) unit /= std::sqrt(unit * unit * variance_per_unit + epsilon);
}

ShortMatrix::ShortMatrix(std::span<const float> columns, std::span<const float> bias)
    : input_pairs_(std::ssize(columns) / std::ssize(bias) / 2), bias_(bias.begin(), bias.end()) {
  ShortRows shortened;
  shortened.Set(columns, 2 * input_pairs_);
  bias_.resize((bias.size() + kPanelWidth - 1) / kPanelWidth * kPanelWidth);
  units_ = shortened.units_;
  units_.resize(bias_.size());
  panels_.resize(stride() / 8 * input_pairs_);
  for (int64_t column = 0; column < shortened.size(); ++column) {
    Shorts* const octets =
        &panels_[column / kPanelWidth * input_pairs_ * kPanelOctets + column % kPanelWidth / 8];
    for (int64_t k = 0; k < input_pairs_; ++k) {
      octets[k * kPanelOctets].pairs[column % 8] = shortened.pairs_[column * input_pairs_ + k];
    }
  }
}

template <bool kAdds>
void ShortMatrix::Multiply(const ShortRows& x, int64_t begin, int64_t end, float* output) const {
  WithOctets([=, this, rows = x.pairs_.data(), row_units = x.units_.data()] {
    for (int64_t first = 0; first < stride(); first += kPanelWidth) {
      const Panel panel = {input_pairs_, stride(), &panels_[first / 8 * input_pairs_],
                           &units_[first], &bias_[first]};
      int64_t row = begin;
      const auto take_tiles = [&]<int64_t kRows>() {
        for (; row + kRows <= end; row += kRows) {
          panel.Multiply<kRows, kAdds>(rows + row * panel.pairs, row_units + row,
                                       output + (row - begin) * panel.stride + first);
        }
      };
      take_tiles.template operator()<kTileRows>();
      take_tiles.template operator()<1>();
    }
  });
}

void ShortMatrix::Apply(const ShortRows& x, int64_t begin, int64_t end, float* output) const {
  Multiply</*kAdds=*/false>(x, begin, end, output);
}

void ShortMatrix::AddTo(const ShortRows& x, float* output) const {
  Multiply</*kAdds=*/true>(x, 0, x.size(), output);
}

}  // namespace tabgen::kernels
