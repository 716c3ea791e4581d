// Markup that cannot be made from a user's text without escaping it.
#pragma once

#include <concepts>
#include <initializer_list>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"

namespace tabgen::report {

// Markup in the program's own source, in which each `{}` stands for a value.
struct Pattern {
  // NOLINTNEXTLINE(google-explicit-constructor): only a constant converts, which is the point.
  consteval Pattern(const char* markup) : text(markup) {}

  std::string_view text;
};

class Html {
 public:
  Html() = default;

  // A value that is `Html` goes in as it is, a number is spelt out, and text is escaped for use
  // between tags or in a quoted attribute.
  template <typename... Values>
  explicit Html(Pattern pattern, const Values&... values) {
    Add(pattern, values...);
  }

  template <typename... Values>
  void Add(Pattern pattern, const Values&... values) {
    Fill(pattern, {Markup(values)...});
  }

  void Add(const Html& other) { markup_ += other.markup_; }

  bool empty() const { return markup_.empty(); }
  const std::string& markup() const { return markup_; }

 private:
  static std::string_view Markup(const Html& html) { return html.markup_; }
  static std::string Markup(std::string_view text);
  // To two decimals, which is fine enough to draw with.
  static std::string Markup(double number);
  static std::string Markup(std::integral auto number) { return absl::StrCat(number); }

  void Fill(Pattern pattern, std::initializer_list<std::string_view> values);

  std::string markup_;
};

// The first `characters` of UTF-8 text, with an ellipsis for the last if there are more.
std::string Clipped(std::string_view text, int characters);

}  // namespace tabgen::report
