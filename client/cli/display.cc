#include "client/cli/display.h"

#include <algorithm>
#include <format>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/time/time.h"

#include "client/cli/printable.h"

namespace tabgen {
namespace {

size_t CountCharacters(std::string_view text) {
  return std::ranges::count_if(text,
                               [](char c) { return (static_cast<uint8_t>(c) & 0xC0U) != 0x80U; });
}

}  // namespace

std::string Word(v1::Phase phase) {
  return phase == v1::PHASE_UNSPECIFIED ? "starting" : Word<v1::Phase>(phase);
}

std::string Count(int64_t count, std::string_view noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

std::string FormatShare(double share) {
  return share > 0 && share < 0.001 ? "<0.1%" : std::format("{:.1f}%", 100 * share);
}

std::string ShellWord(std::string_view word) {
  const auto is_plain = [](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains("_-+./:,=@", c);
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  return absl::StrCat("'", absl::StrReplaceAll(word, {{"'", R"('\'')"}}), "'");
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
