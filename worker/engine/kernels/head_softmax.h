// Turns a head's outputs into probabilities: a softmax, for a number times its mixture density.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace tabgen::kernels {

// A row of outputs has the logits, and for a number its mixture's log weights, centres and log
// precisions. Each of these parts is padded to a multiple of kHeadPadding with kNoLogit.
inline constexpr int64_t kHeadPadding = 8;
inline constexpr float kNoLogit = -1e6F;

// Thread-safe. Needs HasShortProducts().
class HeadSoftmax {
 public:
  // The first symbols are numbers, one at each of `points`. The mixture has at most kHeadPadding
  // components.
  HeadSoftmax(int64_t symbols, std::span<const float> points, int64_t components,
              float temperature);

  int64_t symbols() const { return symbols_; }

  // Replaces the logits in each row of `outputs`. A row's shift moves all of its centres.
  void Apply(std::span<const float> shifts, int64_t stride, float* outputs) const;

 private:
  int64_t symbols_;
  int64_t numbers_;
  // Padded.
  std::vector<float> points_;
  int64_t components_;
  float temperature_;
};

}  // namespace tabgen::kernels
