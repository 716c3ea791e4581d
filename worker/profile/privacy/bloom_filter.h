// A set of hashes in two bytes each, small enough to be stored with a model.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace tabgen {

// A view of a filter's bytes. Thread-safe.
class BloomFilter {
 public:
  // The bytes of a filter of `hashes`, which are well mixed, as those of stable_hash.h are.
  static std::string Build(std::span<const uint64_t> hashes);

  // `bytes` must outlive the view. If they are empty, so is the set.
  explicit BloomFilter(std::string_view bytes) : bytes_(bytes) {}

  // True for all hashes in the set, and for about one in 1,700 of the others.
  bool MayContain(uint64_t hash) const;

 private:
  std::string_view bytes_;
};

}  // namespace tabgen
