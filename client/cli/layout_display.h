// How a table's layout is written for people.
#pragma once

#include <string>
#include <vector>

#include "tabgen/v1/table.pb.h"

namespace tabgen {

// A column of a table, or of an array's items.
struct NamedColumn {
  // An item's column has its array's name and `[]` before its own, as in `lines[].price`.
  std::string name;
  const v1::Column* column;
};

// Each array is followed by the columns of its items.
std::vector<NamedColumn> AllColumns(const v1::TableLayout& layout);

// How a column writes its cells, such as `$1,234.56` or `%d.%m.%Y`. Empty for labels and text.
std::string CellFormat(const v1::Column& column);

// `.` or `,`. Empty if no column has a fraction.
std::string DecimalMark(const v1::TableLayout& layout);

// Such as `delimited text, separator ";", decimal mark ","`.
std::string DescribeFile(const v1::TableLayout& layout);

// A table of all columns' names, types, formats and counts.
std::string FormatColumns(const v1::TableLayout& layout);

}  // namespace tabgen
