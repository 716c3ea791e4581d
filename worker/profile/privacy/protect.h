// Takes out of a table the texts that must not be reproduced, so that no later stage sees them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"

#include "core/table.h"
#include "tabgen/v1/privacy.pb.h"
#include "tabgen/v1/spec.pb.h"
#include "tabgen/v1/table.pb.h"
#include "worker/profile/work_meter.h"

namespace tabgen {

// Begins the mark that takes the place of a rare value which is left out altogether. Each such
// value has a mark of its own, so dependencies hold as before. Nothing may store or show a mark.
inline constexpr std::string_view kWithheldMark = "\uFDD0withheld ";

inline bool IsWithheld(std::string_view cell) { return cell.starts_with(kWithheldMark); }

// What was done to one column.
struct ColumnProtection {
  bool IsUniqueInSamples() const {
    return invention && (invention->unique() || invention->has_counter());
  }

  // The fewest holders that a value needs. 1 for a public column.
  int32_t threshold = 1;
  // Set if the cells are now stand-ins, for which an `Inventor` makes up cells. Only then have
  // different values become equal, so that the column may not determine what it did.
  std::optional<v1::Invention> invention;
};

struct Protection {
  std::vector<ColumnProtection> columns;
  // The words of the table's personal names, in lower case.
  absl::flat_hash_set<std::string> name_words;
};

// Whether the spec lets all of the column's values be reproduced.
bool IsPublic(const v1::Column& column, const v1::TableSpec& spec);

// Replaces each rare or personal text by a look-alike, a stand-in or a mark, and sets the layout's
// `protected_share`. The same input gives the same table. Leaves alone numbers, missing cells,
// reserved cells, and columns of text, tags, arrays and objects. If the meter ends
// with an error, the table is only partly protected and must be dropped.
Protection Protect(Table& table, v1::TableLayout& layout, const v1::TableSpec& spec,
                   WorkMeter& meter);

// The same for the one-column table of a text column's words, each with any one leading space.
// Rare words always get look-alikes, and so do capitalised ones among `name_words`.
Protection ProtectWords(Table& words, v1::TableLayout& layout, const v1::TableSpec& spec,
                        const absl::flat_hash_set<std::string>& name_words, WorkMeter& meter);

}  // namespace tabgen
