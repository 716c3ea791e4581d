// Hashes that are the same in every process, as Abseil's are not. They are not cryptographic.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace tabgen {

// SplitMix64's finaliser.
constexpr uint64_t MixHash(uint64_t key, uint64_t value) {
  uint64_t x = key + (value + 1) * 0x9E3779B97F4A7C15;
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
  return x ^ (x >> 31);
}

inline uint64_t HashText(std::string_view text, uint64_t key = 0) {
  key = MixHash(key, text.size());
  for (size_t i = 0; i < text.size(); i += sizeof(uint64_t)) {
    uint64_t bytes = 0;
    std::memcpy(&bytes, text.data() + i, std::min(sizeof bytes, text.size() - i));
    key = MixHash(key, bytes);
  }
  return key;
}

// Scales a hash to a number below `limit`.
constexpr uint64_t HashBelow(uint64_t hash, uint64_t limit) {
  return static_cast<uint64_t>(static_cast<__uint128_t>(hash) * limit >> 64);
}

}  // namespace tabgen
