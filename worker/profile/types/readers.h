// One reader for each type of column. A new type is a file here, and a line in column_types.cc.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/table.h"
#include "tabgen/v1/table.pb.h"
#include "worker/profile/types/column_cells.h"
#include "worker/profile/work_meter.h"

namespace tabgen {

// A column whose type is sought.
struct Inquiry {
  bool is_forced() const { return forced_type != v1::COLUMN_TYPE_UNSPECIFIED; }

  const TextColumn& column;
  const ColumnCells& cells;
  const v1::CsvDialect& dialect;
  WorkMeter& meter;
  // If set, one of the reader's types. The column then has it if it can, however it looks.
  v1::ColumnType forced_type = v1::COLUMN_TYPE_UNSPECIFIED;
};

// A habit that a file's columns are likely to share.
enum class Convention { kNone, kDecimalPoint, kDecimalComma, kDayFirst, kMonthFirst };

// One way to read a column.
struct Reading {
  // Has the type and its format.
  v1::Column column;
  // What reading it so says about the file.
  Convention convention = Convention::kNone;
};

// What a reader makes of a column.
struct Readings {
  static Readings Only(v1::ColumnType type) {
    Readings readings;
    readings.list.emplace_back().column.set_type(type);
    return readings;
  }

  // None if it has another type. Two if it fits both of two conventions, and they read it
  // differently: the point and then the comma, or the day first and then the month.
  std::vector<Reading> list;
  // A cell that shows why there are none, or two.
  std::string_view example;
};

Readings ReadNested(const Inquiry& inquiry);
Readings ReadBooleans(const Inquiry& inquiry);
Readings ReadTimes(const Inquiry& inquiry);
Readings ReadClockNumbers(const Inquiry& inquiry);
Readings ReadPersonalData(const Inquiry& inquiry);
Readings ReadNumbers(const Inquiry& inquiry);
Readings ReadTags(const Inquiry& inquiry);
Readings ReadText(const Inquiry& inquiry);

}  // namespace tabgen
