// Whether rare real names, addresses, numbers and texts come out again. No other metric would
// notice, since those compare such columns by length or not at all.
#include <algorithm>
#include <memory>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"

#include "worker/profile/privacy/protect.h"
#include "worker/profile/privacy/rarity.h"
#include "worker/report/metrics/registry.h"
#include "worker/report/respell.h"

namespace tabgen::report {
namespace {

constexpr Limits kLimits = {.good = 0.01, .fair = 0.1};

// Keys such as row numbers are bound to recur, so identifiers are not among these.
bool IsSecret(const v1::Column& column, const Reference& reference) {
  if (IsPublic(column, reference.table_spec) || column.type() == v1::COLUMN_TYPE_IDENTIFIER) {
    return false;
  }
  return column.type() == v1::COLUMN_TYPE_TEXT || reference.features.IsLeftOut(column.name());
}

struct RareValues {
  int column = 0;
  // With the number of real rows that hold each.
  absl::flat_hash_map<std::string_view, int64_t> texts;
};

RareValues FindRareValues(const Reference& reference, int column) {
  const TextColumn& cells = reference.real.table().columns[column];
  const std::vector<int32_t> counts = Rarity().CountHolders(cells);
  RareValues rare = {column};
  for (size_t code = 0; code < counts.size(); ++code) {
    if (counts[code] < reference.privacy_threshold &&
        !HoldsNothing(cells.values[code], reference.profile.layout().columns(column))) {
      rare.texts.emplace(cells.values[code], counts[code]);
    }
  }
  return rare;
}

// The share of rows with a rare value that the real file has more than `own` times.
double ReusedShare(const Frame& frame, const RareValues& rare, int own) {
  const TextColumn& cells = frame.table().columns[rare.column];
  const int64_t reused = std::ranges::count_if(frame.table_rows(), [&](int64_t row) {
    const auto found = rare.texts.find(cells.values[cells.codes[row]]);
    return found != rare.texts.end() && found->second > own;
  });
  return static_cast<double>(reused) / frame.rows();
}

}  // namespace

absl::StatusOr<Scorer> Reuse(const Reference& reference) {
  const auto columns = std::make_shared<std::vector<RareValues>>();
  for (int i = 0; i < reference.profile.layout().columns_size(); ++i) {
    if (!IsSecret(reference.profile.layout().columns(i), reference)) continue;
    columns->push_back(FindRareValues(reference, i));
  }
  if (columns->empty()) return Scorer();
  return [fresh = FreshRows(reference), columns](const Frame& synthetic, v1::Scorecard& card) {
    Reading worst = {
        .key = "reused", .label = "Personal values reused", .aspect = v1::ASPECT_PRIVACY};
    for (const RareValues& rare : *columns) {
      const double share = ReusedShare(synthetic, rare, 0);
      const double real = ReusedShare(fresh.frame, rare, fresh.own);
      if (share - real <= worst.value - worst.real) continue;
      worst.value = share;
      worst.real = real;
    }
    const double noise = ShareNoise(worst.real, synthetic.rows(), fresh.frame.rows());
    worst.grade = Judge(worst.value - worst.real, noise, kLimits);
    AddFigure(worst, card);
    return absl::OkStatus();
  };
}

}  // namespace tabgen::report
