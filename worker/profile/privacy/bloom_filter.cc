#include "worker/profile/privacy/bloom_filter.h"

#include "worker/profile/privacy/stable_hash.h"

namespace tabgen {
namespace {

constexpr size_t kBytesPerHash = 2;
constexpr int kProbes = 8;

uint64_t BitOf(uint64_t hash, int probe, size_t bytes) {
  return HashBelow(MixHash(hash, probe), 8 * bytes);
}

}  // namespace

std::string BloomFilter::Build(std::span<const uint64_t> hashes) {
  std::string bytes(kBytesPerHash * hashes.size(), '\0');
  for (const uint64_t hash : hashes) {
    for (int probe = 0; probe < kProbes; ++probe) {
      const uint64_t bit = BitOf(hash, probe, bytes.size());
      bytes[bit / 8] = static_cast<char>(bytes[bit / 8] | 1 << bit % 8);
    }
  }
  return bytes;
}

bool BloomFilter::MayContain(uint64_t hash) const {
  if (bytes_.empty()) return false;
  for (int probe = 0; probe < kProbes; ++probe) {
    const uint64_t bit = BitOf(hash, probe, bytes_.size());
    if ((bytes_[bit / 8] & 1 << bit % 8) == 0) return false;
  }
  return true;
}

}  // namespace tabgen
