#include "worker/profile/composition/find_compositions.h"

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"

#include "core/cell_format.h"
#include "core/column_builder.h"
#include "worker/profile/column_view.h"
#include "worker/profile/composition/cell_template.h"
#include "worker/profile/privacy/characters.h"
#include "worker/profile/privacy/vocabulary.h"

namespace tabgen {
namespace {

constexpr int64_t kTrialRows = 256;
constexpr int64_t kLeastRows = 10;
// A shorter end of another cell is there by chance, or is a code of its own.
constexpr size_t kShortestExcerpt = 4;
constexpr int64_t kWorkPerSearch = 16;

bool IsNested(const v1::Column& column) {
  return column.type() == v1::COLUMN_TYPE_ARRAY || column.type() == v1::COLUMN_TYPE_OBJECT;
}

bool MayBeComposed(const v1::Column& column, int64_t rows) {
  return !IsNested(column) && !IsNumeric(column) && !column.has_number_format() &&
         (IsInvented(column.type()) || 4 * column.distinct_count() > rows - column.missing_count());
}

// A column's cells in lower case, with nothing for a missing one, in the rows of a trial.
using Trial = std::vector<std::string>;

// Whether the cells of `part` stand in those of `whole`: in nine of ten rows that have both, and in
// at most half as many when the rows are mismatched.
bool Holds(const Trial& whole, const Trial& part, WorkMeter& meter) {
  int64_t rows = 0;
  int64_t hits = 0;
  int64_t chance_hits = 0;
  for (size_t row = 0; row < whole.size() && 10 * (rows - hits) <= std::ssize(whole); ++row) {
    if (whole[row].empty() || part[row].empty()) continue;
    meter.Spend(kWorkPerSearch);
    ++rows;
    hits += absl::StrContains(whole[row], part[row]);
    chance_hits += absl::StrContains(whole[(row + whole.size() / 2) % whole.size()], part[row]);
  }
  return rows >= kLeastRows && 10 * hits >= 9 * rows && 2 * chance_hits <= hits;
}

std::optional<Quotation> QuotationOf(std::string_view found, std::string_view cell,
                                     const std::string& column) {
  using enum Quotation::Case;
  for (const Quotation::Case letters : {kSame, kLower, kUpper}) {
    if (Quotation quotation = {column, letters}; quotation.Of(cell) == found) return quotation;
  }
  return std::nullopt;
}

class Finder {
 public:
  Finder(const Table& table, const v1::TableLayout& layout, WorkMeter& meter)
      : table_(table),
        layout_(layout),
        meter_(meter),
        trial_rows_(SpreadRows(table.row_count(), kTrialRows)) {
    for (int column = 0; column < layout.columns_size(); ++column) {
      Trial& trial = trials_.emplace_back();
      for (const int64_t row : trial_rows_) {
        trial.push_back(absl::AsciiStrToLower(CellOf(column, row)));
      }
    }
  }

  std::optional<Composition> Find(int column) {
    Composition composition = {column, PartsOf(column)};
    if (composition.sources.empty()) {
      const std::optional<int> whole = ShortestWholeOf(column);
      if (!whole) return std::nullopt;
      composition = {column, {*whole}, /*is_excerpt=*/true};
    }
    // Prose that merely mentions another cell has about as many templates as rows.
    absl::flat_hash_set<std::string> tried;
    for (const int64_t row : trial_rows_) tried.insert(TemplateOf(composition, row));
    if (2 * tried.size() > trial_rows_.size()) return std::nullopt;

    ColumnBuilder templates;
    for (int64_t row = 0; row < table_.row_count(); ++row) {
      meter_.Spend(4 * kWorkPerSearch * std::ssize(composition.sources));
      templates.Add(TemplateOf(composition, row));
    }
    composition.templates = templates.Finish();
    composition.holders = CountHolders(composition);
    return composition;
  }

 private:
  // Empty if it is missing, or has no text of its own.
  std::string_view CellOf(int column, int64_t row) const {
    const TextColumn& cells = table_.columns[column];
    const std::string& cell = cells.values[cells.codes[row]];
    const v1::Column& typed = layout_.columns(column);
    return IsNested(typed) || IsMissing(cell, typed) ? std::string_view() : cell;
  }

  // The columns that stand in `whole`, but for those that stand in one of the others too.
  std::vector<int> PartsOf(int whole) {
    std::vector<int> parts;
    for (int part = 0; part < layout_.columns_size(); ++part) {
      if (part == whole || !Holds(trials_[whole], trials_[part], meter_)) continue;
      const auto holds_it = [&](int other) { return Holds(trials_[other], trials_[part], meter_); };
      if (std::ranges::any_of(parts, holds_it)) continue;
      std::erase_if(parts, [&](int other) { return Holds(trials_[part], trials_[other], meter_); });
      parts.push_back(part);
    }
    return parts;
  }

  std::optional<int> ShortestWholeOf(int part) {
    std::optional<int> shortest;
    for (int whole = 0; whole < layout_.columns_size(); ++whole) {
      if (whole == part || !Holds(trials_[whole], trials_[part], meter_)) continue;
      if (!shortest || Holds(trials_[*shortest], trials_[whole], meter_)) shortest = whole;
    }
    return shortest;
  }

  // One person's cell makes no template common, however many rows have it.
  std::vector<int32_t> CountHolders(const Composition& composition) const {
    const TextColumn& cells = table_.columns[composition.column];
    const Rarity rarity = {.owners = table_.owners};
    std::vector<bool> is_counted(cells.values.size());
    std::vector<Tally> tallies(composition.templates.values.size());
    for (int64_t row = 0; row < table_.row_count(); ++row) {
      if (is_counted[cells.codes[row]]) continue;
      is_counted[cells.codes[row]] = true;
      tallies[composition.templates.codes[row]].Add(rarity.HolderOf(row));
    }
    std::vector<int32_t> holders(tallies.size());
    std::ranges::transform(tallies, holders.begin(), &Tally::count);
    return holders;
  }

  std::string TemplateOf(const Composition& composition, int64_t row) const {
    const std::string_view cell = CellOf(composition.column, row);
    return composition.is_excerpt ? AsExcerpt(cell, composition.sources.front(), row)
                                  : AsWhole(cell, composition.sources, row);
  }

  std::string AsExcerpt(std::string_view cell, int source, int64_t row) const {
    std::string_view whole = CellOf(source, row);
    if (cell.size() < kShortestExcerpt || !whole.ends_with(cell)) return "";
    whole.remove_suffix(cell.size());
    const Quotation end = {.column = table_.columns[source].name,
                           .skipped = static_cast<int>(SplitCharacters(whole).size())};
    return CellTemplate{{"", ""}, {end}}.ToCell();
  }

  // Each source that is not missing must be there. The longest goes first, since a short one may
  // also stand inside it, as `Ann` does in `Anneson, Ann`.
  std::string AsWhole(std::string_view cell, std::vector<int> sources, int64_t row) const {
    struct Place {
      size_t begin;
      size_t end;
      Quotation quotation;
    };
    std::erase_if(sources, [&](int source) { return CellOf(source, row).empty(); });
    std::ranges::stable_sort(sources, std::greater(),
                             [&](int source) { return CellOf(source, row).size(); });
    std::string unclaimed = absl::AsciiStrToLower(cell);
    std::vector<Place> places;
    for (const int source : sources) {
      const std::string_view part = CellOf(source, row);
      const size_t begin = unclaimed.find(absl::AsciiStrToLower(part));
      if (begin == std::string::npos) return "";
      std::optional<Quotation> quotation =
          QuotationOf(cell.substr(begin, part.size()), part, table_.columns[source].name);
      if (!quotation) return "";
      // No text in lower case matches this.
      unclaimed.replace(begin, part.size(), part.size(), 'X');
      places.push_back({begin, begin + part.size(), *std::move(quotation)});
    }
    if (places.empty()) return "";

    std::ranges::sort(places, {}, &Place::begin);
    CellTemplate found;
    size_t done = 0;
    for (Place& place : places) {
      found.literals.emplace_back(cell.substr(done, place.begin - done));
      found.quotations.push_back(std::move(place.quotation));
      done = place.end;
    }
    found.literals.emplace_back(cell.substr(done));
    return found.ToCell();
  }

  const Table& table_;
  const v1::TableLayout& layout_;
  WorkMeter& meter_;
  std::vector<int64_t> trial_rows_;
  // For each column.
  std::vector<Trial> trials_;
};

}  // namespace

std::vector<Composition> FindCompositions(const Table& table, const v1::TableLayout& layout,
                                          WorkMeter& meter) {
  Finder finder(table, layout, meter);
  std::vector<Composition> compositions;
  for (int column = 0; column < layout.columns_size() && meter.status().ok(); ++column) {
    if (!MayBeComposed(layout.columns(column), table.row_count())) continue;
    if (std::optional<Composition> found = finder.Find(column)) {
      compositions.push_back(*std::move(found));
    }
  }
  std::ranges::stable_sort(compositions, {}, &Composition::is_excerpt);
  return compositions;
}

}  // namespace tabgen
