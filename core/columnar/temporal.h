// Arrow's dates, times and timestamps as ISO 8601 text.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "arrow/type_fwd.h"

namespace tabgen {

// A value of one of these types counts ticks from the start of 1970, or from midnight.
class TemporalFormat {
 public:
  // Gives nothing for any other type.
  static std::optional<TemporalFormat> Of(const arrow::DataType& type);

  // How many digits of a second's fraction the value needs: 0, 3, 6 or 9.
  int NeededDigits(int64_t ticks) const;

  std::string Text(int64_t ticks, int digits) const;

  // The opposite. A finer fraction is cut, and a time beyond the type's range is clamped.
  std::optional<int64_t> Parse(std::string_view text) const;

 private:
  bool has_date_ = false;
  bool has_time_ = false;
  bool is_utc_ = false;
  // Zero if a tick is a day.
  int64_t ticks_per_second_ = 0;
};

}  // namespace tabgen
