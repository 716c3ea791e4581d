#include "worker/profile/privacy/numbering.h"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include "absl/strings/numbers.h"

namespace tabgen {
namespace {

constexpr std::string_view kDigits = "0123456789";
// These two keep a counter within 64 bits.
constexpr size_t kMostDigits = 18;
constexpr int64_t kLongestStep = 1000;

// A cell, cut round its last run of digits.
struct Parts {
  explicit Parts(std::string_view cell) {
    const size_t end = cell.find_last_of(kDigits) + 1;
    const size_t begin = cell.substr(0, end).find_last_not_of(kDigits) + 1;
    prefix = cell.substr(0, begin);
    digits = cell.substr(begin, end - begin);
    suffix = cell.substr(end);
  }

  std::string_view prefix;
  std::string_view digits;
  std::string_view suffix;
};

// The digits that all numbers from `low` to `high` begin with, and then zeros.
int64_t RoundBase(int64_t low, int64_t high, bool padded) {
  int64_t unit = 1;
  while (low / unit != high / unit) unit *= 10;
  if (low >= unit || padded) return low / unit * unit;
  // With none in common, numbers from 1001 on still keep their four digits.
  while (unit > low) unit /= 10;
  return unit > 1 ? unit : 0;
}

}  // namespace

std::optional<v1::Invention::Counter> FindCounter(std::span<const std::string_view> cells) {
  if (cells.size() < 2) return std::nullopt;
  const Parts model(cells[cells.size() / 2]);
  v1::Invention::Counter counter;
  std::vector<int64_t> numbers;
  for (const std::string_view cell : cells) {
    const Parts parts(cell);
    int64_t number = 0;
    if (parts.prefix != model.prefix || parts.suffix != model.suffix ||
        parts.digits.size() > kMostDigits || !absl::SimpleAtoi(parts.digits, &number)) {
      continue;
    }
    numbers.push_back(number);
    if (parts.digits.size() > 1 && parts.digits.front() == '0') {
      counter.set_width(static_cast<int32_t>(parts.digits.size()));
    }
  }
  if (20 * numbers.size() < 19 * cells.size()) return std::nullopt;

  // A few numbers far from the others are left out.
  std::ranges::sort(numbers);
  const size_t ends = numbers.size() / 20;
  const std::span<const int64_t> inner(numbers.begin() + ends, numbers.end() - ends);
  int64_t step = 0;
  for (const int64_t number : inner) step = std::gcd(step, number - inner.front());
  const int64_t range = inner.back() - inner.front();
  if (step == 0 || step > kLongestStep || range / step >= 2 * std::ssize(inner)) {
    return std::nullopt;
  }
  const int64_t least = *std::ranges::lower_bound(numbers, inner.front() - range);
  const int64_t base = RoundBase(least, inner.back(), counter.width() > 0);
  counter.set_prefix(model.prefix);
  counter.set_suffix(model.suffix);
  counter.set_first(least == base ? base : base + step);
  counter.set_step(step);
  return counter;
}

}  // namespace tabgen
