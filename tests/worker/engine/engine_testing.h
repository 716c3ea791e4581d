// What the engine's tests share.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <numeric>
#include <random>
#include <vector>

#include "ATen/ATen.h"
#include "gtest/gtest.h"

#include "worker/engine/batch.h"
#include "worker/engine/compute.h"
#include "worker/engine/sequences.h"

namespace tabgen {

// On the device that TABGEN_DEVICE names, or the CPU.
inline Compute TestCompute(bool bf16 = false) {
  const char* device = std::getenv("TABGEN_DEVICE");
  return ChooseCompute(device == nullptr ? "cpu" : device, bf16 ? "bf16" : "fp32").value();
}

// Whether no entry is off by more than `tolerance` times the largest that is expected.
inline testing::AssertionResult Close(const at::Tensor& actual, const at::Tensor& expected,
                                      double tolerance) {
  const at::Tensor wanted = expected.to(at::kCPU, at::kDouble);
  const auto error = (actual.to(at::kCPU, at::kDouble) - wanted).abs().max().item<double>();
  const auto largest = wanted.abs().max().item<double>();
  if (largest > 0 && error <= tolerance * largest) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "off by " << error << " in entries of up to " << largest;
}

// Rows of three to six choices, in which each kind of slot has something to learn:
//   slot 0: one of 3 labels, at random.
//   slot 1: one of 40 numbers, near 10 times the label, or missing (symbol 40) after label 2.
//   slot 2: whether a list goes on. Label 0 has a longer one.
inline Sequences ExampleRows(int64_t count, uint32_t seed) {
  std::mt19937 random(seed);
  Sequences rows;
  for (int64_t i = 0; i < count; ++i) {
    const auto label = static_cast<int32_t>(random() % 3);
    const auto number = static_cast<int32_t>(label == 2 ? 40 : 10 * label + random() % 8);
    std::vector<Choice> row = {{0, label}, {1, number}};
    if (label == 0) row.insert(row.end(), 1 + random() % 3, Choice{2, 1});
    row.push_back({2, 0});
    rows.Add(row);
  }
  return rows;
}

inline std::vector<Slot> ExampleSlots() {
  std::vector<Slot> slots;
  for (const int32_t size : {3, 41, 2}) {
    Slot& slot = slots.emplace_back(
        Slot{.ordered_symbols = size == 41 ? 40 : 0, .tokens = {size}, .is_part = size == 2});
    for (int32_t i = 0; i < size; ++i) slot.symbols.push_back({.count = 10, .tokens = {size, i}});
  }
  return slots;
}

inline Batch WholeBatch(const Sequences& sequences) {
  std::vector<int64_t> rows(sequences.size());
  std::iota(rows.begin(), rows.end(), 0);
  return Batcher({.slots = ExampleSlots()}).Make(sequences, rows);
}

}  // namespace tabgen
