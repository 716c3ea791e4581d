#include "worker/profile/composition/compose.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

#include "core/column_builder.h"
#include "worker/profile/composition/cell_template.h"
#include "worker/profile/lists.h"
#include "worker/profile/privacy/characters.h"
#include "worker/profile/privacy/personal_cells.h"
#include "worker/profile/privacy/recognize.h"
#include "worker/profile/privacy/vocabulary.h"
#include "worker/profile/text_columns.h"

namespace tabgen {
namespace {

// Of the rows whose cell is not missing.
constexpr double kLeastCoverage = 0.8;

// Whatever else a name or the front of an address spells out is somebody's own.
bool IsOnlyGlue(const CellTemplate& cell, v1::ColumnType type) {
  std::string text = absl::StrJoin(cell.literals, " ");
  if (type == v1::COLUMN_TYPE_EMAIL) text = text.substr(0, text.rfind('@'));
  return std::ranges::none_of(text, absl::ascii_isdigit) &&
         std::ranges::all_of(WordsOf(text), IsNameParticle);
}

bool NamesSomebody(const std::string& literal, const NameWords& name_words) {
  return std::ranges::any_of(SplitWords(literal), [&](const std::string& word) {
    return IsNameWord(word, name_words) || RecognizeCell(word);
  });
}

class Composer {
 public:
  Composer(const v1::TableSpec& spec, const NameWords& name_words, PreparedTable& prepared)
      : spec_(spec),
        name_words_(name_words),
        prepared_(prepared),
        sources_(prepared.table.columns.size()) {}

  void Offer(Composition composition) {
    const int column = composition.column;
    const auto leads_back = [&](int source) { return IsBuiltFrom(source, column); };
    if (IsSpokenFor(column) || std::ranges::any_of(composition.sources, leads_back) ||
        !KeepsPromises(composition)) {
      return;
    }
    const int64_t cells = prepared_.table.row_count() - ColumnAt(column).missing_count();
    if (static_cast<double>(DropUnusable(composition)) <
        kLeastCoverage * static_cast<double>(cells)) {
      return;
    }
    if (!List(composition)) return;
    sources_[column] = composition.sources;
    PutTemplates(composition);
  }

 private:
  const v1::Column& ColumnAt(int column) const {
    return prepared_.profile.layout().columns(column);
  }

  bool IsBuiltFrom(int whole, int part) const {
    return whole == part ||
           std::ranges::any_of(sources_[whole], [&](int own) { return IsBuiltFrom(own, part); });
  }

  // A public column and one that a declared rule is about must keep their own values.
  bool IsSpokenFor(int column) const {
    const std::string& name = ColumnAt(column).name();
    const auto is_in_fact = [&](const v1::Fact& fact) {
      return fact.declared() && std::ranges::count(fact.columns(), name) > 0;
    };
    const auto is_in_dependency = [&](const v1::Dependency& dependency) {
      return dependency.rhs() == name || std::ranges::count(dependency.lhs(), name) > 0;
    };
    return IsPublic(ColumnAt(column), spec_) ||
           std::ranges::any_of(prepared_.profile.facts(), is_in_fact) ||
           std::ranges::any_of(prepared_.profile.dependencies(), is_in_dependency);
  }

  // Personal data must stay invented, and keys unique. Two people may well have the same name.
  bool KeepsPromises(const Composition& composition) const {
    const auto is_unique = [&](int column) {
      return prepared_.protection.columns[column].IsUniqueInSamples() &&
             ColumnAt(column).type() != v1::COLUMN_TYPE_NAME;
    };
    const auto is_invented = [&](int column) {
      return IsInvented(ColumnAt(column).type()) && !IsPublic(ColumnAt(column), spec_);
    };
    const v1::ColumnType type = ColumnAt(composition.column).type();
    if (IsPersonal(type) && std::ranges::none_of(composition.sources, is_invented)) return false;
    return !is_unique(composition.column) ||
           (!composition.is_excerpt && std::ranges::any_of(composition.sources, is_unique));
  }

  bool GivesNobodyAway(const std::string& text, v1::ColumnType type) const {
    const std::optional<CellTemplate> cell = CellTemplate::FromCell(text);
    const auto names_somebody = [&](const std::string& literal) {
      return NamesSomebody(literal, name_words_);
    };
    return cell && (!IsPersonal(type) || IsOnlyGlue(*cell, type)) &&
           std::ranges::none_of(cell->literals, names_somebody);
  }

  // Empties the templates that must not be reproduced, and returns how many rows still have one.
  int64_t DropUnusable(Composition& composition) const {
    TextColumn& templates = composition.templates;
    const std::vector<int64_t> counts = CountValues(templates);
    // Ends that begin at various places, as surnames do in names, would cut new cells anywhere.
    const auto usual = static_cast<size_t>(std::ranges::max_element(composition.holders) -
                                           composition.holders.begin());
    const int32_t threshold = std::max(PrivacyThreshold(spec_), PrivacyThreshold({}));
    int64_t rows = 0;
    for (size_t code = 0; code < counts.size(); ++code) {
      std::string& text = templates.values[code];
      if (composition.holders[code] < threshold || (composition.is_excerpt && code != usual) ||
          !GivesNobodyAway(text, ColumnAt(composition.column).type())) {
        text.clear();
      }
      rows += text.empty() ? 0 : counts[code];
    }
    return rows;
  }

  // Returns whether the fact is enforced.
  bool List(const Composition& composition) {
    v1::Fact& fact = *prepared_.profile.add_facts();
    for (const int source : composition.sources) fact.add_columns(ColumnAt(source).name());
    const std::string& name = ColumnAt(composition.column).name();
    fact.set_name(absl::StrCat(name, " built from ", absl::StrJoin(fact.columns(), ", ")));
    fact.add_columns(name);
    fact.set_enforced(!spec_.disable_learned_facts() &&
                      std::ranges::count(spec_.disabled_facts(), fact.name()) == 0);
    return fact.enforced();
  }

  void PutTemplates(const Composition& composition) {
    TextColumn& cells = prepared_.table.columns[composition.column];
    const TextColumn& templates = composition.templates;
    ColumnBuilder builder;
    for (size_t row = 0; row < cells.codes.size(); ++row) {
      const std::string& text = templates.values[templates.codes[row]];
      builder.Add(text.empty() ? cells.values[cells.codes[row]] : text);
    }
    TextColumn composed = builder.Finish();
    cells.values = std::move(composed.values);
    cells.codes = std::move(composed.codes);
    // A template is a stand-in, even in a column that needs no others.
    auto& invention = prepared_.protection.columns[composition.column].invention;
    if (!invention) invention.emplace();
  }

  const v1::TableSpec& spec_;
  const NameWords& name_words_;
  PreparedTable& prepared_;
  // For each column, those that it has been built from.
  std::vector<std::vector<int>> sources_;
};

}  // namespace

void Compose(std::vector<Composition> compositions, const v1::TableSpec& spec,
             const NameWords& name_words, PreparedTable& prepared) {
  Composer composer(spec, name_words, prepared);
  for (Composition& composition : compositions) composer.Offer(std::move(composition));
}

}  // namespace tabgen
