#include "worker/engine/kernels/short_product.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "worker/engine/kernels/octets.h"

namespace tabgen::kernels {
namespace {

// A tile's sums, a panel's octets, an input and a product take all 16 registers.
constexpr int64_t kTileRows = 6;
constexpr int64_t kPanelOctets = 2;
constexpr int64_t kPanelWidth = 8 * kPanelOctets;
// Gives a row of zeros a length to divide by.
constexpr float kLeastSquare = 1e-20F;

using Tile = std::array<std::array<Pairs, kPanelOctets>, kTileRows>;

Tile MultiplyTile(const Shorts* rows, const Shorts* panel, int64_t pairs) {
  const int64_t row_stride = pairs / Shorts::kPairs;
  Tile sums = {};
  for (const Shorts* const end = rows + row_stride; rows != end; ++rows) {
    for (int64_t k = 0; k < Shorts::kPairs; ++k, panel += kPanelOctets) {
#pragma GCC unroll 6
      for (int64_t i = 0; i < kTileRows; ++i) {
        const Pairs input = Pairs{} + rows[i * row_stride].pairs[k];
        sums[i][0] += MultiplyPairs(input, LoadPairs(panel[0]));
        sums[i][1] += MultiplyPairs(input, LoadPairs(panel[1]));
      }
    }
  }
  return sums;
}

}  // namespace

template <typename MapOf>
void ShortRows::SetMapped(std::span<const float> values, int64_t width, MapOf map_of) {
  units_.resize(values.size() / width);
  // A last tile reads past the rows.
  shorts_.resize(std::max<size_t>(shorts_.size(), (size() + kTileRows) * width / Shorts::kEntries));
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
    Shorts* target = shorts_.data();
    for (int64_t row = 0; row < size(); ++row) {
      const auto map = map_of(row);
      const float scale = 1 / units_[row];
      for (int64_t at = row * width; at < (row + 1) * width; at += Shorts::kEntries) {
        StorePairs(
            Pack(map(Load<Octet>(&values[at])) * scale, map(Load<Octet>(&values[at + 8])) * scale),
            *target++);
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
      const Shorts& source = shortened.shorts_[(column * input_pairs_ + k) / Shorts::kPairs];
      octets[k * kPanelOctets].pairs[column % 8] = source.pairs[k % Shorts::kPairs];
    }
  }
}

template <bool kAdds>
void ShortMatrix::Multiply(const ShortRows& x, int64_t begin, int64_t end, float* output) const {
  WithOctets([&, stride = stride(), pairs = input_pairs_] {
    const float* const row_units = x.units_.data();
    for (int64_t first = 0; first < stride; first += kPanelWidth) {
      const float* const units = &units_[first];
      const float* const bias = &bias_[first];
      for (int64_t row = begin; row < end; row += kTileRows) {
        const Tile sums = MultiplyTile(&x.shorts_[row * pairs / Shorts::kPairs],
                                       &panels_[first / 8 * pairs], pairs);
        float* target = output + (row - begin) * stride + first;
#pragma GCC unroll 6
        for (int64_t i = 0; i < kTileRows; ++i, target += stride) {
          if (row + i == end) break;
#pragma GCC unroll 2
          for (int64_t at = 0; at < kPanelWidth; at += 8) {
            Octet y = ToFloats(sums[i][at / 8]) * row_units[row + i] * Load<Octet>(units + at) +
                      Load<Octet>(bias + at);
            if constexpr (kAdds) y += Load<Octet>(target + at);
            Store(y, target + at);
          }
        }
      }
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
