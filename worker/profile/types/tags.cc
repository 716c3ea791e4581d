// Several labels in one cell. They are told from an address or a label with commas in it by how
// the same parts recur in other company.
#include <algorithm>
#include <array>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

#include "worker/profile/column_view.h"
#include "worker/profile/lists.h"
#include "worker/profile/types/readers.h"
#include "worker/profile/types/votes.h"

namespace tabgen {
namespace {

constexpr int64_t kTrialCells = 2000;
constexpr size_t kLeastCells = 4;
constexpr int64_t kMostSpacesPerTag = 2;
constexpr std::string_view kMarks = "|;,";

using Texts = std::vector<std::string_view>;

// Whether four in five of the texts pass.
template <typename Test>
bool Most(const Texts& texts, Test test) {
  return !texts.empty() && 5 * std::ranges::count_if(texts, test) >= 4 * std::ssize(texts);
}

// The mark with the spaces that it mostly has round it.
std::string SeparatorOf(const Texts& texts, char mark) {
  Votes<std::string_view> spellings;
  for (const std::string_view text : texts) {
    const size_t at = text.find(mark, 1);
    if (at == std::string_view::npos || at + 1 == text.size()) continue;
    const size_t begin = at - (text[at - 1] == ' ' ? 1 : 0);
    spellings.Add(text.substr(begin, at + (text[at + 1] == ' ' ? 2 : 1) - begin));
  }
  return spellings.total() == 0 ? std::string(1, mark) : std::string(spellings.winner());
}

v1::TagFormat FormatWith(char mark, const Texts& texts) {
  v1::TagFormat format;
  format.set_separator(SeparatorOf(texts, mark));
  struct Brackets {
    char opening;
    char closing;
  };
  for (const Brackets pair : {Brackets{'[', ']'}, {'{', '}'}, {'(', ')'}, {mark, mark}}) {
    if (Most(texts, [&](auto text) {
          return text.starts_with(pair.opening) && text.ends_with(pair.closing);
        })) {
      format.set_opening(std::string(1, pair.opening));
      format.set_closing(std::string(1, pair.closing));
    }
  }
  for (const std::string_view quote : {"'", "\""}) {
    const std::string start = absl::StrCat(format.opening(), quote);
    const std::string none = absl::StrCat(format.opening(), format.closing());
    if (Most(texts, [&](auto text) { return text.starts_with(start) || text == none; })) {
      format.set_quote(quote);
    }
  }
  return format;
}

// How the tags of some distinct cells recur.
class TagSurvey {
 public:
  TagSurvey(const Texts& texts, const v1::TagFormat& format) : format_(format) {
    for (const std::string_view text : texts) {
      const Texts tags = SplitTags(text, format);
      lengths_.Add(tags.size());
      if (tags.size() > 1) firsts_.push_back(tags.front());
      for (size_t place = 0; place < tags.size(); ++place) {
        Use& use = uses_.try_emplace(tags[place], Use{.place = place}).first->second;
        ++use.count;
        use.moves |= place != use.place;
        tags_.push_back(tags[place]);
      }
    }
  }

  bool AreTags() const {
    const std::string& quote = format_.quote();
    // JSON's objects and nested arrays have further quotes and brackets.
    if (!Most(tags_, [&](std::string_view tag) {
          return (quote.empty() || !absl::StrContains(tag, quote)) &&
                 tag.find_first_of("[]{}") == std::string_view::npos;
        })) {
      return false;
    }
    if (!format_.opening().empty() && (!quote.empty() || format_.opening() == format_.closing())) {
      return true;
    }
    return firsts_.size() + 1 >= kLeastCells && 5 * std::ssize(firsts_) >= lengths_.total() &&
           AreShort() && Recur(tags_) && Recur(firsts_) && !HaveFixedPlaces();
  }

 private:
  struct Use {
    size_t place = 0;
    int64_t count = 0;
    bool moves = false;
  };

  bool AreShort() const {
    int64_t spaces = 0;
    for (const std::string_view tag : tags_) spaces += std::ranges::count(tag, ' ');
    return spaces <= kMostSpacesPerTag * std::ssize(tags_);
  }

  bool Recur(const Texts& tags) const {
    const auto recurs = [&](std::string_view tag) { return uses_.at(tag).count > 1; };
    return 5 * std::ranges::count_if(tags, recurs) >= 3 * std::ssize(tags);
  }

  // As the parts of `Smith, Ann` and of `Springfield, IL` have.
  bool HaveFixedPlaces() const {
    const auto moves = [&](std::string_view tag) { return uses_.at(tag).moves; };
    const int64_t needed = 10 * lengths_.winning_count() > 9 * lengths_.total() ? 2 : 5;
    return needed * std::ranges::count_if(tags_, moves) < std::ssize(tags_);
  }

  const v1::TagFormat& format_;
  Texts tags_;
  // The first tag of each cell that has several.
  Texts firsts_;
  Votes<size_t> lengths_;
  absl::flat_hash_map<std::string_view, Use> uses_;
};

Readings WithFormat(const v1::TagFormat& format) {
  Readings readings = Readings::Only(v1::COLUMN_TYPE_TAGS);
  *readings.list.front().column.mutable_tag_format() = format;
  return readings;
}

}  // namespace

Readings ReadTags(const Inquiry& inquiry) {
  const std::vector<CountedCell>& cells = inquiry.cells.present;
  Texts texts;
  for (const int64_t i : SpreadRows(std::ssize(cells), kTrialCells)) texts.push_back(cells[i].text);

  Votes<char> marks;
  for (const char mark : kMarks) {
    const int64_t count =
        std::ranges::count_if(texts, [&](auto text) { return absl::StrContains(text, mark); });
    if (count == 0) continue;
    marks.Add(mark, count);
    const v1::TagFormat format = FormatWith(mark, texts);
    if (TagSurvey(texts, format).AreTags()) return WithFormat(format);
  }
  if (!inquiry.is_forced()) return {};
  return WithFormat(FormatWith(marks.total() == 0 ? ' ' : marks.winner(), texts));
}

}  // namespace tabgen
