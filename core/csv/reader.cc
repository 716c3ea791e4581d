#include "core/csv/reader.h"

#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"

#include "core/csv/dialect.h"
#include "core/csv/quotes.h"
#include "core/csv/records.h"
#include "core/csv/total_row.h"
#include "core/quoted.h"
#include "core/reserved_cells.h"
#include "core/status_macros.h"
#include "core/text_input.h"

namespace tabgen {
namespace {

// The header's names, with one made up for each column that has none.
absl::StatusOr<std::vector<std::string>> NameColumns(std::string_view text, const Record& first,
                                                     bool header) {
  std::vector<std::string> names = first.cells;
  if (!header) names.assign(names.size(), "");
  absl::flat_hash_set<std::string> taken;
  for (const std::string& name : names) {
    if (name.empty() || taken.insert(name).second) continue;
    return LineError(text, first.begin,
                     absl::StrCat("names two columns ", Quoted(name),
                                  "; rename one, or pass --no-header if this line is a row"));
  }
  for (size_t i = 0; i < names.size(); ++i) {
    if (!names[i].empty()) continue;
    names[i] = absl::StrCat("column_", i + 1);
    while (!taken.insert(names[i]).second) names[i].push_back('_');
  }
  return names;
}

}  // namespace

absl::StatusOr<Table> ReadCsv(std::string text, const v1::ReadOptions& options,
                              const ReadLimits& limits) {
  Table table;
  if (const size_t mark = text.find(kReservedMark); mark != std::string::npos) {
    return LineError(text, mark, kHoldsReservedMark);
  }
  ASSIGN_OR_RETURN(table.dialect, InferDialect(text, options));
  const char separator = table.dialect.separator().front();
  const bool header = table.dialect.header();
  RETURN_IF_ERROR(TidyQuotes(separator, text));

  ASSIGN_OR_RETURN(const Record first, FindFirstRecord(text, table.dialect));
  const int width = std::ssize(first.cells);
  if (width > limits.columns) {
    return LineError(text, first.begin,
                     absl::StrCat("has ", width, " columns, which ", limits.PastColumns()));
  }
  ASSIGN_OR_RETURN(std::vector<std::string> names, NameColumns(text, first, header));
  ASSIGN_OR_RETURN(std::vector<TextColumn> columns,
                   ReadColumns(text, header ? first.end : first.begin, separator, width, limits));
  if (columns.front().codes.empty()) {
    return LineError(text, first.begin,
                     "is a header with no rows below it; add rows, or pass --no-header if this "
                     "line is a row");
  }

  for (int i = 0; i < width; ++i) {
    // Spreadsheets write out a sheet's empty margins.
    const bool margin = header && first.cells[i].empty() && columns[i].values.size() == 1 &&
                        columns[i].values.front().empty();
    if (margin) continue;
    columns[i].name = std::move(names[i]);
    table.columns.push_back(std::move(columns[i]));
  }
  DropTotalRow(table);
  return table;
}

}  // namespace tabgen
