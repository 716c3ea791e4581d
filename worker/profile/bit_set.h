// A set of small integers, of any size.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "absl/container/inlined_vector.h"

namespace tabgen {

// Grows as members are inserted. Sets of different sizes can be mixed freely.
class BitSet {
 public:
  static constexpr int kNone = -1;

  void Insert(int member) {
    if (WordOf(member) >= words_.size()) words_.resize(WordOf(member) + 1);
    words_[WordOf(member)] |= BitOf(member);
  }

  void Erase(int member) {
    if (Contains(member)) words_[WordOf(member)] ^= BitOf(member);
  }

  void InsertAll(const BitSet& other) {
    if (other.words_.size() > words_.size()) words_.resize(other.words_.size());
    for (size_t i = 0; i < other.words_.size(); ++i) words_[i] |= other.words_[i];
  }

  // These two reuse the set's memory, and return whether it has any member afterwards.
  bool AssignIntersection(const BitSet& a, const BitSet& b) { return AssignMasked(a, b, 0); }
  bool AssignDifference(const BitSet& a, const BitSet& b) { return AssignMasked(a, b, kAllBits); }

  bool Contains(int member) const { return (Word(WordOf(member)) & BitOf(member)) != 0; }

  bool IsSubsetOf(const BitSet& other) const {
    const std::span<const uint64_t> words = words_;
    for (size_t i = 0; i < words.size(); ++i) {
      if ((words[i] & ~other.Word(i)) != 0) return false;
    }
    return true;
  }

  int CountShared(const BitSet& other) const {
    int count = 0;
    for (size_t i = 0; i < words_.size(); ++i) count += std::popcount(words_[i] & other.Word(i));
    return count;
  }

  int Count() const { return CountShared(*this); }

  // The smallest member above `member`, or kNone. `After(kNone)` is the smallest of all.
  int After(int member) const {
    uint64_t mask = ~(BitOf(member + 1) - 1);
    for (size_t i = WordOf(member + 1); i < words_.size(); ++i, mask = kAllBits) {
      if ((words_[i] & mask) != 0)
        return static_cast<int>(i * 64) + std::countr_zero(words_[i] & mask);
    }
    return kNone;
  }

  // What one operation on the set costs.
  int64_t word_count() const { return std::ssize(words_); }

 private:
  static constexpr uint64_t kAllBits = ~uint64_t{0};

  static size_t WordOf(int member) { return static_cast<size_t>(member) / 64; }
  static uint64_t BitOf(int member) { return uint64_t{1} << (static_cast<size_t>(member) % 64); }

  uint64_t Word(size_t i) const { return i < words_.size() ? words_[i] : 0; }

  bool AssignMasked(const BitSet& a, const BitSet& b, uint64_t flip) {
    if (words_.size() != a.words_.size()) words_.resize(a.words_.size());
    const std::span<uint64_t> out = words_;
    const std::span<const uint64_t> left = a.words_;
    const std::span<const uint64_t> right = b.words_;
    uint64_t any = 0;
    for (size_t i = 0; i < out.size(); ++i) {
      out[i] = left[i] & ((i < right.size() ? right[i] : 0) ^ flip);
      any |= out[i];
    }
    return any != 0;
  }

  absl::InlinedVector<uint64_t, 2> words_;
};

}  // namespace tabgen
