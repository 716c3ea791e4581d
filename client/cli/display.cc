#include "client/cli/display.h"

#include <algorithm>
#include <format>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/time/time.h"

#include "client/cli/printable.h"

namespace tabgen {
namespace {

// `running` for JOB_STATE_RUNNING.
std::string LastWord(std::string_view enum_name) {
  return absl::AsciiStrToLower(enum_name.substr(enum_name.rfind('_') + 1));
}

size_t CountCharacters(std::string_view text) {
  return std::ranges::count_if(text,
                               [](char c) { return (static_cast<uint8_t>(c) & 0xC0U) != 0x80U; });
}

}  // namespace

std::string Word(v1::ColumnType type) { return LastWord(v1::ColumnType_Name(type)); }
std::string Word(v1::JobState state) { return LastWord(v1::JobState_Name(state)); }
std::string Word(v1::Phase phase) {
  return phase == v1::PHASE_UNSPECIFIED ? "starting" : LastWord(v1::Phase_Name(phase));
}

std::string FormatBytes(int64_t bytes) {
  if (bytes < 1024) return absl::StrCat(bytes, " B");
  double amount = static_cast<double>(bytes) / 1024;
  std::string_view prefixes = "KMGTPE";
  while (amount >= 1024) {
    amount /= 1024;
    prefixes.remove_prefix(1);
  }
  return std::format("{:.1f} {}iB", amount, prefixes.front());
}

std::string FormatSeconds(int64_t seconds) {
  if (seconds < 60) return absl::StrCat(seconds, "s");
  if (seconds < 3600) return std::format("{}m{:02}s", seconds / 60, seconds % 60);
  return std::format("{}h{:02}m", seconds / 3600, seconds / 60 % 60);
}

std::string FormatTime(const google::protobuf::Timestamp& time) {
  return absl::FormatTime("%Y-%m-%d %H:%M:%S", absl::FromUnixSeconds(time.seconds()),
                          absl::LocalTimeZone());
}

std::string FormatTable(const DisplayRows& rows) {
  std::vector<size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], CountCharacters(Printable(row[i])));
    }
  }
  std::string table;
  for (const auto& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string cell = Printable(row[i]);
      line.append(cell).append(widths[i] + 2 - CountCharacters(cell), ' ');
    }
    absl::StrAppend(&table, absl::StripTrailingAsciiWhitespace(line), "\n");
  }
  return table;
}

std::string FormatColumns(const v1::TableLayout& layout) {
  DisplayRows rows = {{"COLUMN", "TYPE", "DISTINCT", "MISSING"}};
  for (const v1::Column& column : layout.columns()) {
    rows.push_back({column.name(), Word(column.type()), absl::StrCat(column.distinct_count()),
                    absl::StrCat(column.missing_count())});
  }
  return FormatTable(rows);
}

std::string FormatLosses(const v1::Validation& validation) {
  DisplayRows rows = {{absl::StrCat("LOSS AT STEP ", validation.step()), "TRAINING", "VALIDATION"}};
  const auto add = [&](const std::string& name, double training, double held_out) {
    rows.push_back({name, std::format("{:8.4f}", training), std::format("{:10.4f}", held_out)});
  };
  for (const v1::ColumnLoss& loss : validation.columns()) {
    add(loss.column(), loss.training(), loss.validation());
  }
  add("(whole row)", validation.training_loss(), validation.validation_loss());
  return FormatTable(rows);
}

}  // namespace tabgen
