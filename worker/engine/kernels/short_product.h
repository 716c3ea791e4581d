// Linear layers in 16-bit integers. A row's result does not depend on the rows beside it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "worker/engine/kernels/shorts.h"

namespace tabgen::kernels {

// A layer's inputs. Keeps its memory from one use to the next.
class ShortRows {
 public:
  // Each takes `values` [rows, width], where the width is a multiple of Shorts::kEntries.
  void Set(std::span<const float> values, int64_t width);
  // With 0 for each negative value.
  void SetRectified(std::span<const float> values, int64_t width);
  // Shifted and scaled as by a layer norm without a gain or a bias.
  void SetStandardised(std::span<const float> values, int64_t width, float epsilon);

  int64_t size() const { return std::ssize(units_); }

 private:
  friend class ShortMatrix;

  // `map_of(row)` gives the function that each of that row's octets goes through.
  template <typename MapOf>
  void SetMapped(std::span<const float> values, int64_t width, MapOf map_of);

  // [rows, width / 2], paired as in Shorts.
  std::vector<int32_t> pairs_;
  // What an integer step is worth in each row.
  std::vector<float> units_;
  std::vector<float> means_;
};

// Computes x W + b. Thread-safe.
class ShortMatrix {
 public:
  // `columns` is W as [outputs, inputs], where the inputs are a multiple of Shorts::kEntries.
  ShortMatrix(std::span<const float> columns, std::span<const float> bias);

  // Of an output row: the outputs, and then zeros up to a multiple of Shorts::kEntries.
  int64_t stride() const { return std::ssize(bias_); }

  // For the rows [begin, end) of `x`. The first of them goes to `output`.
  void Apply(const ShortRows& x, int64_t begin, int64_t end, float* output) const;
  void Apply(const ShortRows& x, float* output) const { Apply(x, 0, x.size(), output); }
  void AddTo(const ShortRows& x, float* output) const;

 private:
  template <bool kAdds>
  void Multiply(const ShortRows& x, int64_t begin, int64_t end, float* output) const;

  int64_t input_pairs_;
  // [panels, input pairs, a panel's octets of outputs].
  std::vector<Shorts> panels_;
  // For each output.
  std::vector<float> units_;
  std::vector<float> bias_;
};

}  // namespace tabgen::kernels
