#include "core/csv/quotes.h"

#include <algorithm>
#include <cstddef>
#include <string_view>

#include "core/text_input.h"

namespace tabgen {
namespace {

constexpr size_t kNone = std::string_view::npos;
// Marks bytes to remove. DecodeText has made sure that the text holds none of its own.
constexpr char kErased = '\0';

size_t FindClosingQuote(std::string_view text, size_t open) {
  size_t quote = text.find('"', open + 1);
  while (quote != kNone && text[quote + 1] == '"') quote = text.find('"', quote + 2);
  return quote;
}

}  // namespace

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
