#include "core/csv/text.h"

#include <algorithm>
#include <cstdint>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "arrow/util/utf8.h"

namespace tabgen {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr size_t kNone = std::string_view::npos;
// Marks bytes to remove. PrepareText has made sure that the text holds none of its own.
constexpr char kErased = '\0';

// NUL is valid UTF-8, but it is what UTF-16 and binary files are full of.
bool IsText(std::string_view bytes) {
  return bytes.find('\0') == kNone && arrow::util::ValidateUTF8(bytes);
}

size_t FindClosingQuote(std::string_view text, size_t open) {
  size_t quote = text.find('"', open + 1);
  while (quote != kNone && text[quote + 1] == '"') quote = text.find('"', quote + 2);
  return quote;
}

}  // namespace

absl::Status LineError(std::string_view text, size_t offset, std::string_view problem) {
  int64_t line = 1;
  for (size_t i = 0; i < offset; ++i) {
    line += text[i] == '\n' || (text[i] == '\r' && !text.substr(i).starts_with("\r\n"));
  }
  return absl::InvalidArgumentError(absl::StrCat("line ", line, " ", problem));
}

absl::Status PrepareText(std::string& text) {
  arrow::util::InitializeUTF8();
  if (!IsText(text)) {
    for (const std::string_view line : absl::StrSplit(text, absl::ByAnyChar("\r\n"))) {
      if (IsText(line)) continue;
      return LineError(text, line.data() - text.data(),
                       "is not UTF-8 text; save the file as UTF-8, or convert it with iconv");
    }
  }
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  if (!text.ends_with('\n')) text.push_back('\n');
  return absl::OkStatus();
}

absl::Status TidyQuotes(char separator, std::string& text) {
  const auto is_edge = [&](char c) { return c == separator || c == '\n' || c == '\r'; };
  const auto is_padding = [&](char c) { return c != separator && (c == ' ' || c == '\t'); };
  for (size_t open = text.find('"'); open != kNone; open = text.find('"', open + 1)) {
    size_t begin = open;
    while (begin > 0 && is_padding(text[begin - 1])) --begin;
    if (begin > 0 && !is_edge(text[begin - 1])) continue;  // Inside a cell, as in 5" nail.

    const size_t close = FindClosingQuote(text, open);
    size_t end = close + 1;
    while (close != kNone && is_padding(text[end])) ++end;
    if (close == kNone || !is_edge(text[end])) {
      return LineError(text, open,
                       "has a quote that is not closed at the end of its cell; put the whole cell "
                       "in quotes, and double each quote inside it");
    }
    std::fill(&text[begin], &text[open], kErased);
    std::fill(&text[close + 1], &text[end], kErased);
    open = close;
  }
  std::erase(text, kErased);
  return absl::OkStatus();
}

}  // namespace tabgen
