// How names, quantities and tables are written for people.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "google/protobuf/timestamp.pb.h"

#include "client/cli/spec/field_text.h"
#include "tabgen/v1/progress.pb.h"

namespace tabgen {

// `running` for JOB_STATE_RUNNING.
template <typename Enum>
std::string Word(Enum value) {
  const auto* known = google::protobuf::GetEnumDescriptor<Enum>()->FindValueByNumber(value);
  return known == nullptr ? "unknown" : EnumWord(*known);
}
std::string Word(v1::Phase phase);

// Such as `1 row` or `2 rows`.
std::string Count(int64_t count, std::string_view noun);
// As a percentage, which is zero only if `share` is.
std::string FormatShare(double share);
// Quoted for a shell, if it has to be.
std::string ShellWord(std::string_view word);

// Such as `3.2 MiB`.
std::string FormatBytes(int64_t bytes);
// Such as `4m05s`.
std::string FormatSeconds(int64_t seconds);
// In the local time zone.
std::string FormatTime(const google::protobuf::Timestamp& time);

using DisplayRows = std::vector<std::vector<std::string>>;

// Lines of printable cells, in aligned columns.
std::string FormatTable(const DisplayRows& rows);

// A table of each column's training and validation loss.
std::string FormatLosses(const v1::Validation& validation);

}  // namespace tabgen
