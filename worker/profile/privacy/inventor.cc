#include "worker/profile/privacy/inventor.h"

#include <algorithm>
#include <bit>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

#include "worker/profile/privacy/bloom_filter.h"
#include "worker/profile/privacy/characters.h"
#include "worker/profile/privacy/personal_cells.h"
#include "worker/profile/privacy/stable_hash.h"

namespace tabgen {
namespace {

// More than any sample has rows. Places beyond those that reach it are filled from a hash.
constexpr uint64_t kAmple = uint64_t{1} << 48;
// Draws at one width, for a cell that need not be unique.
constexpr int kMostDraws = 24;
// Widening lengthens one word only, so it cannot help if the input has every choice for another.
constexpr int kMostWideningForWords = 2;

// A keyed bijection on the numbers below `count`: a Feistel network on the next power of four,
// applied again until the result is in range.
uint64_t Permute(uint64_t index, uint64_t count, uint64_t key) {
  const int half = (std::bit_width(count - 1) + 1) / 2;
  const uint64_t mask = (uint64_t{1} << half) - 1;
  do {
    for (int round = 0; round < 4; ++round) {
      const uint64_t low = index & mask;
      index = low << half | ((index >> half ^ MixHash(key + round, low)) & mask);
    }
  } while (index >= count);
  return index;
}

// A shape with some places added. It spells a different cell for each index below its capacity.
class Speller {
 public:
  Speller(const v1::Invention& invention, int32_t shape, int added)
      : invention_(invention), shape_(invention.shapes(shape)), added_(added) {
    for (int place = 0; place < places() && capacity_ < kAmple; ++place) {
      capacity_ *= AlphabetAt(place).choices_size();
    }
  }

  uint64_t capacity() const { return capacity_; }

  // Appends the cell, unless it or one of its invented words is real.
  bool TryAppend(uint64_t index, uint64_t key, std::string& out) const {
    const BloomFilter real(invention_.real_cells());
    const bool checks_words = invention_.avoids_words() && added_ <= kMostWideningForWords;
    const size_t begin = out.size();
    size_t word_begin = begin;
    bool is_real = false;
    const auto end_word = [&] {
      is_real |= out.size() > word_begin + 1 &&
                 real.MayContain(HashIgnoringCase(std::string_view(out).substr(word_begin)));
    };

    uint64_t rest = index;
    uint64_t spelled = 1;
    for (int place = 0; place < places(); ++place) {
      const auto& choices = AlphabetAt(place).choices();
      const uint64_t count = choices.size();
      uint64_t choice = 0;
      if (count > 1 && spelled < kAmple) {
        choice = rest % count;
        rest /= count;
        spelled *= count;
      } else if (count > 1) {
        choice = HashBelow(MixHash(key ^ index, place), count);
      }
      const std::string& text = choices[static_cast<int>(choice)];
      if (checks_words && (count == 1 || absl::ascii_isdigit(text.front()))) {
        end_word();
        word_begin = out.size() + text.size();
      }
      out += text;
    }
    if (checks_words) end_word();

    const std::string_view cell = std::string_view(out).substr(begin);
    if (shape_.has_check_digit()) {
      out[out.find_last_of("0123456789")] += static_cast<char>(LuhnShortfall(cell));
    }
    is_real |= !invention_.real_cells().empty() && real.MayContain(HashIgnoringCase(cell));
    if (is_real) out.resize(begin);
    return !is_real;
  }

 private:
  int places() const { return shape_.places_size() + added_; }

  const v1::Invention::Alphabet& AlphabetAt(int place) const {
    if (place < shape_.widen_at()) return invention_.alphabets(shape_.places(place));
    return invention_.alphabets(place < shape_.widen_at() + added_ ? shape_.widen_with()
                                                                   : shape_.places(place - added_));
  }

  const v1::Invention& invention_;
  const v1::Invention::Shape& shape_;
  int added_;
  uint64_t capacity_ = 1;
};

// Where a cell may be turned down, the indices are cut into lanes of a half, a quarter and so on.
// A number has an index of its own in each lane that is long enough, so no two share a cell.
bool TryUnique(const Speller& speller, bool has_lanes, uint64_t key, uint64_t number,
               std::string& out) {
  uint64_t length = has_lanes ? speller.capacity() / 2 : speller.capacity();
  for (uint64_t lane = 0; number < length; lane += length, length /= 2) {
    if (speller.TryAppend(Permute(lane + number, speller.capacity(), key), key, out)) return true;
  }
  return false;
}

bool TryAny(const Speller& speller, uint64_t key, uint64_t number, std::string& out) {
  for (int draw = 0; draw < kMostDraws; ++draw) {
    const uint64_t index = HashBelow(MixHash(key + draw, number), speller.capacity());
    if (speller.TryAppend(index, key, out)) return true;
  }
  return false;
}

void AppendCount(const v1::Invention::Counter& counter, int64_t number, std::string& out) {
  const absl::AlphaNum digits(counter.first() + counter.step() * number);
  out += counter.prefix();
  out.append(std::max<size_t>(counter.width(), digits.size()) - digits.size(), '0');
  absl::StrAppend(&out, digits, counter.suffix());
}

}  // namespace

uint64_t CapacityOf(const v1::Invention& invention, int32_t shape) {
  return Speller(invention, shape, /*added=*/0).capacity();
}

Inventor::Inventor(const v1::Invention& invention) : invention_(&invention) {
  if (invention.has_counter()) shape_of_stand_in_.emplace(invention.counter().stand_in(), 0);
  for (int32_t shape = 0; shape < invention.shapes_size(); ++shape) {
    shape_of_stand_in_.emplace(invention.shapes(shape).stand_in(), shape);
  }
}

bool Inventor::IsStandIn(std::string_view text) const { return shape_of_stand_in_.contains(text); }

void Inventor::Append(std::string_view text, uint64_t seed, int64_t number,
                      std::string& out) const {
  const auto found = shape_of_stand_in_.find(text);
  if (found == shape_of_stand_in_.end()) {
    out += text;
    return;
  }
  if (invention_->has_counter()) {
    AppendCount(invention_->counter(), number, out);
    return;
  }
  int32_t shape = found->second;
  for (int added = 0;;) {
    const Speller speller(*invention_, shape, added);
    const uint64_t key = MixHash(MixHash(MixHash(invention_->key(), seed), shape), added);
    if (invention_->unique()
            ? TryUnique(speller, !invention_->real_cells().empty(), key, number, out)
            : TryAny(speller, key, number, out)) {
      return;
    }
    const int32_t successor = invention_->shapes(shape).successor();
    if (successor == shape) ++added;
    shape = successor;
  }
}

}  // namespace tabgen
