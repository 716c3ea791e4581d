// Learns which offsets from UTC a column's times have, and when.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "core/time_pattern.h"
#include "tabgen/v1/table.pb.h"

namespace tabgen {

// The cells that it is shown must outlive it.
class OffsetSurvey {
 public:
  void Add(const ScannedTime& time, int64_t rows);

  // Gives the format offsets that take turns, as with summer time, or else a mix of them. Those
  // that only a few rows have are left out.
  void SetOffsets(v1::TimeFormat& format);

 private:
  struct Offset {
    std::string_view text;
    int32_t seconds = 0;
    int64_t rows = 0;
  };
  struct Use {
    int64_t second = 0;
    size_t offset = 0;
  };

  // Returns false if the offsets change more often than the seasons do.
  bool SetSeasons(v1::TimeFormat& format);
  v1::UtcOffset& Append(size_t offset, v1::TimeFormat& format) const;

  std::vector<Offset> offsets_;
  std::vector<Use> uses_;
};

}  // namespace tabgen
