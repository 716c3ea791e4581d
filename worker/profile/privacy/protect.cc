#include "worker/profile/privacy/protect.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"

#include "core/cell_format.h"
#include "worker/profile/privacy/look_alikes.h"
#include "worker/profile/privacy/personal_cells.h"
#include "worker/profile/privacy/prefix.h"
#include "worker/profile/privacy/stand_ins.h"
#include "worker/profile/privacy/vocabulary.h"
#include "worker/profile/text_columns.h"

namespace tabgen {
namespace {

constexpr int64_t kSmallVocabulary = 64;
// Each look-alike is stored with the model.
constexpr int64_t kMostLookAlikes = 250'000;
// The work of inventing one value, in the meter's units.
constexpr int64_t kWorkPerValue = 200;

enum class Treatment { kNone, kWithhold, kLookAlikes, kStandIns };

Treatment ChooseTreatment(const Vocabulary& vocabulary, const v1::Column& column, bool are_words) {
  const int64_t rows = vocabulary.protected_rows;
  if (rows == 0) return Treatment::kNone;
  const bool are_labels = std::ranges::all_of(
      vocabulary.values, [](const Value& value) { return value.type == v1::COLUMN_TYPE_CATEGORY; });
  if (column.type() == v1::COLUMN_TYPE_BOOLEAN && vocabulary.kept_rows == 0 &&
      std::ranges::all_of(vocabulary.values, [](const Value& value) {
        return ParseBoolean(value.text).has_value();
      })) {
    return Treatment::kNone;
  }
  if (are_words) return Treatment::kLookAlikes;
  const bool are_strays = IsNumeric(column) || column.type() == v1::COLUMN_TYPE_BOOLEAN;
  const bool is_small =
      50 * rows <= vocabulary.kept_rows ||
      (std::ssize(vocabulary.values) <= kSmallVocabulary && rows <= vocabulary.kept_rows);
  if (vocabulary.kept_rows > 0 && (are_strays || (are_labels && is_small)))
    return Treatment::kWithhold;
  const bool is_nearly_unique =
      10 * vocabulary.protected_values >= 9 * rows &&
      (rows >= vocabulary.kept_rows || column.type() != v1::COLUMN_TYPE_CATEGORY);
  return is_nearly_unique || vocabulary.protected_values > kMostLookAlikes ? Treatment::kStandIns
                                                                           : Treatment::kLookAlikes;
}

Replacements Withhold(const Vocabulary& vocabulary) {
  Replacements replacements(vocabulary.cells->values.size());
  for (const Value& value : vocabulary.values) {
    if (value.is_protected) replacements[value.code] = WithheldMark(value);
  }
  return replacements;
}

void Replace(Replacements replacements, TextColumn& cells) {
  RewriteValues(cells, [&](int32_t code) {
    return std::move(replacements[code]).value_or(std::move(cells.values[code]));
  });
}

// Whether the cells are only the outside of a child table, or of other columns.
bool IsContainer(const v1::Column& column) {
  return column.type() == v1::COLUMN_TYPE_TEXT || column.type() == v1::COLUMN_TYPE_TAGS ||
         column.type() == v1::COLUMN_TYPE_ARRAY || column.type() == v1::COLUMN_TYPE_OBJECT;
}

NameWords FindNameWords(const Table& table, const v1::TableLayout& layout,
                        const v1::TableSpec& spec) {
  NameWords words;
  for (int i = 0; i < layout.columns_size(); ++i) {
    const v1::Column& column = layout.columns(i);
    if (column.type() != v1::COLUMN_TYPE_NAME || IsPublic(column, spec)) continue;
    for (const std::string& name : table.columns[i].values) {
      if (IsMissing(name, column) || IsPlaceholder(name)) continue;
      for (std::string& word : WordsOf(absl::AsciiStrToLower(name))) words.insert(std::move(word));
    }
  }
  absl::erase_if(words,
                 [](const std::string& word) { return word.size() == 1 || IsNameParticle(word); });
  return words;
}

std::vector<ColumnProtection> ProtectColumns(Table& table, v1::TableLayout& layout,
                                             const v1::TableSpec& spec, const NameWords& name_words,
                                             bool are_words, WorkMeter& meter) {
  std::vector<ColumnProtection> protections(table.columns.size());
  // Most tables never need one.
  std::optional<PrefixFinder> prefixes;
  for (int i = 0; i < layout.columns_size() && meter.status().ok(); ++i) {
    v1::Column& column = *layout.mutable_columns(i);
    if (IsPublic(column, spec)) continue;
    ColumnProtection& protection = protections[i];
    protection.threshold = PrivacyThreshold(spec);
    if (IsContainer(column)) continue;

    TextColumn& cells = table.columns[i];
    const Vocabulary vocabulary =
        ListVocabulary(cells, column, {protection.threshold, table.owners}, name_words, are_words);
    meter.Spend(table.row_count() + kWorkPerValue * vocabulary.protected_values);
    const Treatment treatment = ChooseTreatment(vocabulary, column, are_words);
    if (treatment == Treatment::kNone) continue;
    column.set_protected_share(static_cast<double>(vocabulary.protected_rows) /
                               static_cast<double>(table.row_count()));
    if (treatment == Treatment::kWithhold) {
      Replace(Withhold(vocabulary), cells);
      continue;
    }
    TellingPrefix prefix;
    if (vocabulary.type != v1::COLUMN_TYPE_NAME && vocabulary.type != v1::COLUMN_TYPE_EMAIL &&
        !are_words) {
      if (!prefixes) prefixes.emplace(table, layout);
      prefix = prefixes->Find(i, cells, meter);
    }
    Replace(treatment == Treatment::kStandIns
                ? ChooseStandIns(vocabulary, prefix, name_words, protection.invention.emplace())
                : InventLookAlikes(vocabulary, prefix.best, name_words),
            cells);
  }
  return protections;
}

}  // namespace

bool IsPublic(const v1::Column& column, const v1::TableSpec& spec) {
  return std::ranges::any_of(spec.columns(), [&](const v1::ColumnSpec& request) {
    return request.is_public() && request.name() == column.name();
  });
}

Protection Protect(Table& table, v1::TableLayout& layout, const v1::TableSpec& spec,
                   WorkMeter& meter) {
  Protection protection = {.name_words = FindNameWords(table, layout, spec)};
  protection.columns =
      ProtectColumns(table, layout, spec, protection.name_words, /*are_words=*/false, meter);
  return protection;
}

Protection ProtectWords(Table& words, v1::TableLayout& layout, const v1::TableSpec& spec,
                        const NameWords& name_words, WorkMeter& meter) {
  return {ProtectColumns(words, layout, spec, name_words, /*are_words=*/true, meter)};
}

}  // namespace tabgen
