#include "worker/profile/types/units.h"

#include <optional>

#include "re2/re2.h"

#include "core/number_spelling.h"
#include "worker/profile/types/votes.h"

namespace tabgen {
namespace {

constexpr size_t kLongestUnit = 24;

// Other text before a number makes a code or a label of it, as in `A4` and `Room 12`.
bool MayBeUnit(AffixViews unit) {
  static const LazyRE2 currency = {
      R"((?:[A-Z]{0,3}\p{Sc}|Rs\.?|kr\.?|Fr\.|Rp|RM|zł|USD|EUR|GBP|JPY|CHF|CNY|RMB|INR|CAD|AUD|NZD|)"
      R"(SEK|NOK|DKK|PLN|CZK|HUF|RUB|BRL|MXN|ZAR|HKD|SGD|KRW|TRY|AED|SAR)?\p{Zs}?)"};
  static const LazyRE2 measure = {
      R"((?:[$%"'+/[:alpha:][:^ascii:]][%./[:alpha:][:^ascii:]]*[23]?(?: [./[:alpha:]]+){0,2})?)"};
  return unit.suffix.size() <= kLongestUnit && RE2::FullMatch(unit.prefix, *currency) &&
         RE2::FullMatch(unit.suffix, *measure);
}

void Set(AffixViews unit, v1::Affixes& affixes) {
  affixes.set_prefix(unit.prefix);
  affixes.set_suffix(unit.suffix);
}

}  // namespace

void FindUnit(std::span<const std::string_view> cells, v1::NumberFormat& format) {
  Votes<AffixViews> units;
  for (const std::string_view cell : cells) {
    const std::optional<NumberSpelling> number = ScanNumberWithAnyUnit(cell, format);
    // A zero often goes without the unit, and a one may have its singular.
    if (number && number->value != 0 && number->value != 1) units.Add(number->unit);
  }
  if (const AffixViews unit = units.winner(); !unit.empty() && MayBeUnit(unit)) {
    Set(unit, *format.mutable_unit());
    // It is dropped again unless a cell has it.
    if (unit.suffix.size() > 3 && unit.suffix.ends_with('s')) {
      Set({unit.prefix, unit.suffix.substr(0, unit.suffix.size() - 1)}, *format.mutable_singular());
    }
  }
}

}  // namespace tabgen
