#include "core/json/records.h"

#include <cstdint>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

#include "core/quoted.h"
#include "core/status_macros.h"
#include "core/text_input.h"

namespace tabgen {
namespace {

constexpr size_t kNone = std::string_view::npos;

// The offset of the quote that closes a string, or kNone.
size_t FindStringEnd(std::string_view text, size_t open) {
  for (size_t i = open + 1; i < text.size() && text[i] != '\n'; ++i) {
    if (text[i] == '"') return i;
    if (text[i] == '\\') ++i;
  }
  return kNone;
}

}  // namespace

JsonRecords::JsonRecords(std::string_view text) : text_(text) {
  in_array_ = Peek() == '[';
  offset_ += in_array_;
}

absl::StatusOr<std::string_view> JsonRecords::Next() {
  ASSIGN_OR_RETURN(const bool found, SeekRecord());
  if (!found) return std::string_view();
  if (Peek() != '{') {
    const std::string_view rest = text_.substr(offset_);
    return LineError(text_, offset_,
                     absl::StrCat("has ", Quoted(rest.substr(0, rest.find_first_of("\r\n"))),
                                  " where a record belongs; give only one object for each row, ",
                                  R"(such as {"name": "Ada", "age": 36})"));
  }
  const size_t begin = offset_;
  int64_t depth = 0;
  for (size_t i = begin; i < text_.size(); ++i) {
    const char c = text_[i];
    if (c == '"') {
      const size_t open = std::exchange(i, FindStringEnd(text_, i));
      if (i == kNone) {
        return LineError(text_, open,
                         R"(has a string that is not closed; write \" and \n for a quote and a )"
                         "line end inside it");
      }
    } else if (c == '{') {
      ++depth;
    } else if (c == '}' && --depth == 0) {
      offset_ = i + 1;
      return text_.substr(begin, offset_ - begin);
    }
  }
  return LineError(text_, begin,
                   "starts a record that is not closed; add its `}`, or export the file again if "
                   "it was cut short");
}

char JsonRecords::Peek() {
  while (offset_ < text_.size() && absl::ascii_isspace(text_[offset_])) ++offset_;
  return offset_ < text_.size() ? text_[offset_] : '\0';
}

absl::StatusOr<bool> JsonRecords::SeekRecord() {
  // People leave out the commas of an array, and add them between lines. Neither is ambiguous.
  if (!std::exchange(at_start_, false) && Peek() == ',') ++offset_;
  if (!in_array_) return Peek() != '\0';
  if (Peek() == '\0') {
    return LineError(text_, text_.size() - 1,
                     "ends inside the array of records; add its `]`, or export the file again if "
                     "it was cut short");
  }
  if (Peek() != ']') return true;
  ++offset_;
  if (Peek() == '\0') return false;
  return LineError(text_, offset_, "follows the array of records; put all of them in one array");
}

}  // namespace tabgen
