// Free text: prose that new rows would go on varying. A closed vocabulary is a category, however
// long its labels are.
#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"

#include "worker/profile/column_view.h"
#include "worker/profile/types/readers.h"

namespace tabgen {
namespace {

constexpr int64_t kTrialCells = 500;
constexpr int64_t kLeastLoneCells = 5;
constexpr double kLeastMeanWords = 3.5;
// Chinese and Japanese have no spaces, and take about this many bytes for a word.
constexpr int64_t kBytesPerUnspacedWord = 6;

// The share of the rows whose text no other has estimates how often a new row brings a new one.
bool IsOpenEnded(const ColumnCells& cells) {
  const int64_t lone = std::ranges::count(cells.present, 1, &CountedCell::rows);
  return lone >= kLeastLoneCells && 2 * lone >= std::ssize(cells.present) &&
         10 * lone >= cells.present_rows;
}

struct WordCount {
  void Add(std::string_view cell) {
    // Words would not keep a JSON value or markup well-formed.
    if (cell.starts_with('{') || cell.starts_with('[') || cell.starts_with('<')) return;
    for (const std::string_view word : absl::StrSplit(cell, ' ', absl::SkipEmpty())) {
      // In UTF-8, kana and the common ideographs begin with these bytes.
      const int64_t unspaced = 3 * std::ranges::count_if(word, [](unsigned char byte) {
                                 return byte >= 0xE3 && byte <= 0xE9;
                               });
      const int64_t count = std::max<int64_t>(1, unspaced / kBytesPerUnspacedWord);
      words += count;
      if (std::ranges::any_of(word, IsLetter)) with_letters += count;
    }
  }

  static bool IsLetter(unsigned char byte) { return absl::ascii_isalpha(byte) || byte >= 0x80; }

  int64_t words = 0;
  int64_t with_letters = 0;
};

bool IsProse(const ColumnCells& cells) {
  const std::vector<int64_t> trial = SpreadRows(std::ssize(cells.present), kTrialCells);
  WordCount count;
  for (const int64_t i : trial) count.Add(cells.present[i].text);
  return static_cast<double>(count.words) >= kLeastMeanWords * static_cast<double>(trial.size()) &&
         2 * count.with_letters > count.words;
}

}  // namespace

Readings ReadText(const Inquiry& inquiry) {
  const bool is_text =
      inquiry.is_forced() || (IsOpenEnded(inquiry.cells) && IsProse(inquiry.cells));
  return is_text ? Readings::Only(v1::COLUMN_TYPE_TEXT) : Readings();
}

}  // namespace tabgen
