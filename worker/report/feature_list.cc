#include "worker/report/feature_list.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

#include "core/cell_format.h"
#include "core/reserved_cells.h"
#include "core/time_format.h"
#include "worker/profile/lists.h"
#include "worker/profile/privacy/vocabulary.h"
#include "worker/report/statistics.h"

namespace tabgen::report {
namespace {

using Compared = v1::ComparedColumn;

// Enough for a point in space, and for how one item follows another.
constexpr int kComparedItems = 3;
// This many of a column's commonest tags are compared with the other columns.
constexpr int kFlaggedTags = 6;
// Rarer tags and words count as one, since a sample says little about each.
constexpr size_t kComparedTokens = 50;
constexpr auto kWeekdays =
    std::to_array<std::string_view>({"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"});

// A column of two numbers, such as 0 and 1, is a flag and not a quantity.
bool IsFlag(const TextColumn& cells, const v1::Column& column) {
  absl::flat_hash_set<double> numbers;
  for (size_t i = 0; i < cells.values.size() && numbers.size() <= 2; ++i) {
    if (const auto number = ParseNumber(cells.values[i], column)) numbers.insert(*number);
  }
  return numbers.size() == 2;
}

// Labels that hardly ever repeat, such as links, name their rows as identifiers do.
bool AreCodes(const TextColumn& cells, const v1::Column& column) {
  constexpr int64_t kFewestRows = 30;
  const int64_t rows = std::ssize(cells.codes) - column.missing_count();
  return column.type() == v1::COLUMN_TYPE_CATEGORY && rows >= kFewestRows &&
         10 * std::ssize(cells.values) >= 9 * rows;
}

using Texts = std::vector<std::string>;

// Leaves out marks, numbers and what may be a name.
Texts PlainWords(std::string_view text) {
  Texts words = SplitWords(text);
  for (std::string& word : words) absl::StripAsciiWhitespace(&word);
  std::erase_if(words, [](std::string_view word) {
    return word.empty() || std::ranges::any_of(word, [](char c) {
             return absl::ascii_isgraph(c) && !absl::ascii_islower(c) && c != '\'';
           });
  });
  return words;
}

// `whole`, a feature that names a column and reads nothing yet, with a part's name after its own.
Feature PartOf(Feature whole, std::string_view part) {
  absl::StrAppend(&whole.name, " (", part, ")");
  return whole;
}

// `lines[].price` is `lines[0].price` in the first item.
std::string NameInItem(std::string name, std::span<const Feature::Step> path) {
  size_t end = name.size();
  for (const Feature::Step& step : std::views::reverse(path)) {
    end = std::string_view(name).substr(0, end).rfind("[]");
    if (end == std::string::npos) break;
    name.insert(end + 1, absl::StrCat(step.item));
  }
  return name;
}

class Lister {
 public:
  Lister(const Table* real, int privacy_threshold) : real_(real), threshold_(privacy_threshold) {}

  // `path` leads to `table`, which is the outermost if it is empty.
  void AddTable(const Table& table, const v1::TableLayout& layout,
                const std::vector<Feature::Step>& path) {
    for (int i = 0; i < layout.columns_size(); ++i) {
      const v1::Column& column = layout.columns(i);
      const Feature whole = {NameInItem(column.name(), path), column, path, i};
      Compared compared;
      compared.set_name(whole.name);
      compared.set_type(column.type());
      compared.set_treatment(AddColumn(table.columns[i], whole));
      list_.columns.push_back(std::move(compared));
      if (table.columns[i].items) AddItems(table.columns[i], whole);
    }
  }

  FeatureList Finish() && { return std::move(list_); }

 private:
  Compared::Treatment AddColumn(const TextColumn& cells, const Feature& whole) {
    const v1::Column& column = whole.column;
    if (IsInvented(column.type()) || AreCodes(cells, column)) {
      if (column.missing_count() > 0) {
        const auto given = [](auto) { return Texts{"given"}; };
        list_.details.push_back(Labels(PartOf(whole, "presence"), given));
      }
      return Compared::TREATMENT_LEFT_OUT;
    }
    switch (column.type()) {
      case v1::COLUMN_TYPE_ARRAY:
        list_.main.push_back(Numbers(whole, ItemCount, "items"));
        return Compared::TREATMENT_LENGTH;
      case v1::COLUMN_TYPE_TAGS:
        AddTags(whole);
        return Compared::TREATMENT_LENGTH;
      case v1::COLUMN_TYPE_TEXT:
        AddText(whole);
        return Compared::TREATMENT_LENGTH;
      default:
        break;
    }
    if (!IsNumeric(column) || IsFlag(cells, column)) {
      list_.main.push_back(Labels(whole, [](auto cell) { return Texts{std::string(cell)}; }));
      return Compared::TREATMENT_LABEL;
    }
    list_.main.push_back(
        Numbers(whole, [column](auto cell) { return ParseNumber(cell, column).value_or(kNaN); }));
    if (column.has_time_format()) AddCalendar(whole);
    return Compared::TREATMENT_NUMBER;
  }

  void AddItems(const TextColumn& lists, const Feature& whole) {
    int longest = 0;
    for (const std::string& cell : lists.values) longest = std::max(longest, ItemCount(cell));
    for (int i = 0; i < std::min(longest, kComparedItems); ++i) {
      std::vector<Feature::Step> path = whole.path;
      path.push_back({whole.index, i});
      AddTable(*lists.items, whole.column.items(), path);
    }
  }

  void AddTags(const Feature& whole) {
    const auto split = [format = whole.column.tag_format()](std::string_view cell) {
      std::vector<std::string_view> tags = SplitTags(cell, format);
      std::erase(tags, "");
      return Texts(tags.begin(), tags.end());
    };
    list_.main.push_back(Numbers(whole, [split](auto cell) { return split(cell).size(); }, "tags"));
    const Feature tags = Labels(PartOf(whole, "tags"), split, kComparedTokens);
    for (int i = 0; i < kFlaggedTags; ++i) {
      const std::string tag(tags.PublicName(i, threshold_));
      if (tag.empty() || i == tags.missing_label) continue;
      list_.main.push_back(Labels(PartOf(whole, "has " + tag), [split, tag](auto cell) {
        return Texts{std::ranges::count(split(cell), tag) > 0 ? "yes" : "no"};
      }));
    }
    list_.details.push_back(tags);
  }

  void AddText(const Feature& whole) {
    const auto count = [](auto cell) { return SplitWords(cell).size(); };
    list_.main.push_back(Numbers(whole, count, "words"));
    list_.details.push_back(Labels(PartOf(whole, "words"), PlainWords, kComparedTokens));
  }

  void AddCalendar(const Feature& whole) {
    const auto on_clock = [column = whole.column](auto read) {
      return [column, read](std::string_view cell) -> double {
        const std::optional<int64_t> instant = ParseMicroseconds(cell, column);
        return instant ? read(LocalTimeOf(*instant, column.time_format())) : kNaN;
      };
    };
    const v1::TimeFormat& format = whole.column.time_format();
    if (format.time_of_day() || KindOf(format) == TimeKind::kDuration) return;
    if (format.unit() == v1::TIME_UNIT_MONTH) return;
    list_.details.push_back(Numbers(PartOf(whole, "weekday"), on_clock(WeekdayOf), "weekdays"));
    list_.details.back().number_names = kWeekdays;
    if (format.unit() == v1::TIME_UNIT_DAY) return;
    const auto hour_of = [](int64_t micros) {
      return FloorDivide(micros, kMicrosPerDay / 24) - 24 * FloorDivide(micros, kMicrosPerDay);
    };
    list_.details.push_back(Numbers(PartOf(whole, "hour"), on_clock(hour_of), "hours"));
  }

  static Feature Numbers(Feature feature, decltype(Feature::number_of) read,
                         std::string_view unit = "") {
    feature.number_of = std::move(read);
    feature.unit = unit;
    return feature;
  }

  Feature Labels(Feature feature, decltype(Feature::labels_of) read, size_t most = SIZE_MAX) const {
    feature.labels_of = std::move(read);
    CountLabels(*real_, feature, most);
    return feature;
  }

  const Table* real_;
  int threshold_;
  FeatureList list_;
};

}  // namespace

bool FeatureList::IsLeftOut(std::string_view name) const {
  const auto column = std::ranges::find(columns, name, &Compared::name);
  return column != columns.end() && column->treatment() == Compared::TREATMENT_LEFT_OUT;
}

FeatureList ListFeatures(const Table& real, const v1::TableLayout& layout, int privacy_threshold) {
  Lister lister(&real, privacy_threshold);
  lister.AddTable(real, layout, {});
  return std::move(lister).Finish();
}

}  // namespace tabgen::report
