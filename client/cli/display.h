// How names, quantities and tables are written for people.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "google/protobuf/timestamp.pb.h"

#include "tabgen/v1/job_service.pb.h"
#include "tabgen/v1/progress.pb.h"
#include "tabgen/v1/table.pb.h"

namespace tabgen {

std::string Word(v1::ColumnType type);
std::string Word(v1::JobState state);
std::string Word(v1::Phase phase);

// Such as `3.2 MiB`.
std::string FormatBytes(int64_t bytes);
// Such as `4m05s`.
std::string FormatSeconds(int64_t seconds);
// In the local time zone.
std::string FormatTime(const google::protobuf::Timestamp& time);

using DisplayRows = std::vector<std::vector<std::string>>;

// Lines of printable cells, in aligned columns.
std::string FormatTable(const DisplayRows& rows);

// A table of the columns' names, types and counts.
std::string FormatColumns(const v1::TableLayout& layout);

// A table of each column's training and validation loss.
std::string FormatLosses(const v1::Validation& validation);

}  // namespace tabgen
