// Learns how a column writes its dates or times.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "core/time_pattern.h"
#include "tabgen/v1/table.pb.h"
#include "worker/profile/types/time_guess.h"
#include "worker/profile/types/utc_offsets.h"

namespace tabgen {

// A guessed pattern, with each directive spelt as most of the guesses that have that pattern do.
std::string SpellPattern(std::string_view pattern, std::span<const TimeGuess> guesses);

// The cells that it is shown must outlive it.
class TimeStyle {
 public:
  // `has_pattern` says whether the cell has the pattern that new cells will have.
  void Add(const ScannedTime& time, int64_t rows, bool has_pattern);

  // Completes a format that has its patterns. Up to `allowed_strays` rows may be finer than its
  // unit.
  void Complete(int64_t allowed_strays, v1::TimeFormat& format);

 private:
  v1::TimeUnit Unit(int64_t allowed_strays, const v1::TimeFormat& format) const;
  int FirstYear() const;

  // For each unit: the rows that no coarser one would do for.
  std::array<int64_t, v1::TimeUnit_ARRAYSIZE> rows_of_unit_ = {};
  // The last two digits of the years.
  std::bitset<100> years_;
  int least_decimals_ = 0;
  int needed_decimals_ = 0;
  bool any_without_fraction_ = false;
  OffsetSurvey offsets_;
};

}  // namespace tabgen
