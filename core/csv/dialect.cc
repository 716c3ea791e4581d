#include "core/csv/dialect.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

#include "core/quoted.h"

namespace tabgen {
namespace {

// Earlier ones win a tie: cells hold commas far more often than semicolons or tabs.
constexpr std::string_view kSeparators = "\t;,|";
constexpr int kPeekedRecords = 64;

bool CanSeparate(char c) { return c == '\t' || c == ' ' || (absl::ascii_ispunct(c) && c != '"'); }

std::string_view FirstLine(std::string_view text) {
  return text.substr(0, text.find_first_of("\r\n"));
}

std::optional<char> DeclaredSeparator(std::string_view text) {
  constexpr std::string_view kPrefix = "sep=";
  const std::string_view line = absl::StripPrefix(FirstLine(text), "\"");
  if (line.size() <= kPrefix.size() || !absl::StartsWithIgnoreCase(line, kPrefix)) return {};
  const char separator = line[kPrefix.size()];
  const bool alone =
      line.find_first_not_of(std::string{separator, '"'}, kPrefix.size()) == std::string::npos;
  return alone && CanSeparate(separator) ? std::optional(separator) : std::nullopt;
}

// The offset of the first line that is neither `sep=` nor blank, or the text's size.
size_t ContentOffset(std::string_view text) {
  const size_t from = DeclaredSeparator(text) ? FirstLine(text).size() : 0;
  const size_t first = text.find_first_not_of(" \t\r\n", from);
  return first == std::string_view::npos ? text.size() : text.find_last_of("\r\n", first) + 1;
}

size_t FilledCells(const Record& record) {
  return record.cells.size() - std::ranges::count(record.cells, "");
}

bool IsBlank(const Record& record) { return FilledCells(record) == 0; }

// The most frequent width above one, and how many records have it.
struct CommonWidth {
  size_t cells = 1;
  size_t records = 0;
};

CommonWidth FindCommonWidth(std::span<const Record> records) {
  std::map<size_t, size_t> counts;
  CommonWidth common;
  for (const Record& record : records) {
    const size_t width = record.cells.size();
    if (width > 1 && ++counts[width] > common.records) common = {width, counts[width]};
  }
  return common;
}

char InferSeparator(std::string_view text) {
  char best = 0;
  size_t best_records = 0;
  // For a single column, one that splits none of its cells.
  char unused = 0;
  for (const char separator : kSeparators) {
    std::vector<Record> records = PeekRecords(text, ContentOffset(text), separator, kPeekedRecords);
    std::erase_if(records, IsBlank);
    const size_t alike = FindCommonWidth(records).records;
    if (alike == 0 && (unused == 0 || separator == ',')) unused = separator;
    if (alike <= best_records) continue;
    if (records.front().cells.size() > 1 || 2 * alike > records.size()) {
      best = separator;
      best_records = alike;
    }
  }
  if (best != 0) return best;
  return unused != 0 ? unused : ',';
}

bool HoldsNumber(const Record& record) {
  return std::ranges::any_of(record.cells, [](const std::string& cell) {
    return !cell.empty() && cell.find_first_not_of("0123456789+-.,") == std::string::npos;
  });
}

// Whether the first record names groups of the second's columns, as merged cells are saved.
bool StartsWithGroups(std::span<const Record> records) {
  if (records.size() < 3) return false;
  const size_t width = records[0].cells.size();
  return FilledCells(records[0]) + 2 <= width && FilledCells(records[1]) == width &&
         !HoldsNumber(records[1]) && HoldsNumber(records[2]);
}

// How many records stand above the table. Taking a header or a row for a title would lose it
// silently, so a title must be set off by a blank row, or be a comment or one cell above a header.
size_t CountTitleRecords(std::span<const Record> records, bool header) {
  const size_t width = FindCommonWidth(records).cells;
  size_t titles = 0;
  bool plain_titles = header;
  for (size_t i = 0; i < records.size(); ++i) {
    const Record& record = records[i];
    if (IsBlank(record)) {
      titles = i + 1;
      plain_titles = header;
      continue;
    }
    const bool fits = record.cells.size() == width;
    const bool one_cell = FilledCells(record) == 1 && !record.cells.front().empty();
    // Spreadsheets pad a title to the table's width.
    const bool padded = header && width > 1 && one_cell;
    if (fits && plain_titles && StartsWithGroups(records.subspan(i))) return i + 1;
    if (fits && !padded) return plain_titles && !HoldsNumber(record) ? i : titles;
    plain_titles &= (one_cell && (!fits || width > 2)) || record.cells.front().starts_with('#');
  }
  return std::ranges::find_if_not(records, IsBlank) - records.begin();
}

absl::Status SeparatorError(std::string_view separator) {
  return absl::InvalidArgumentError(
      absl::StrCat(Quoted(separator),
                   " cannot be the separator; give a tab, a space or one "
                   "ASCII punctuation mark other than the double quote"));
}

}  // namespace

absl::StatusOr<v1::CsvDialect> InferDialect(std::string_view text, const v1::ReadOptions& options) {
  const std::string& separator = options.separator();
  if (separator.size() > 1 || !std::ranges::all_of(separator, CanSeparate)) {
    return SeparatorError(separator);
  }
  v1::CsvDialect dialect;
  dialect.set_header(!options.no_header());
  dialect.set_separator(separator);
  if (separator.empty()) {
    const std::optional<char> declared = DeclaredSeparator(text);
    dialect.mutable_separator()->push_back(declared ? *declared : InferSeparator(text));
  }
  return dialect;
}

absl::Status ChooseSeparator(std::string_view allowed, v1::CsvDialect& dialect) {
  if (!std::ranges::all_of(allowed, CanSeparate)) return SeparatorError(allowed);
  if (!allowed.empty() && dialect.separator().find_first_of(allowed) == std::string::npos) {
    dialect.set_separator(allowed.substr(0, 1));
  }
  return absl::OkStatus();
}

absl::StatusOr<Record> FindFirstRecord(std::string_view text, const v1::CsvDialect& dialect) {
  const size_t offset = ContentOffset(text);
  const std::vector<Record> records =
      PeekRecords(text, offset, dialect.separator().front(), kPeekedRecords);
  if (records.empty() && offset < text.size()) return RowTooLongError(text, offset);
  const size_t titles = CountTitleRecords(records, dialect.header());
  if (titles == records.size()) {
    return absl::InvalidArgumentError("the file is empty; give a table with at least one row");
  }
  return records[titles];
}

}  // namespace tabgen
