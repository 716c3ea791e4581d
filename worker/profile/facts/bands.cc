#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"

#include "worker/profile/facts/searches.h"
#include "worker/profile/privacy/protect.h"

namespace tabgen {
namespace {

constexpr size_t kMostLabels = 64;
// A label may have two bands, as "night" has among hours.
constexpr size_t kMostBandsPerLabel = 2;
// A gap between bands of this share of the column's range is a void.
constexpr double kVoidShare = 0.05;

// The rows that have a number, in rising order of it.
std::vector<int64_t> RowsByNumber(const ColumnView& column) {
  std::vector<int64_t> next(column.counts().size(), -1);
  int64_t size = 0;
  for (const int32_t code : column.number_codes()) {
    next[code] = std::exchange(size, size + column.counts()[code]);
  }
  std::vector<int64_t> rows(size);
  for (int64_t row = 0; row < column.rows(); ++row) {
    if (int64_t& at = next[column.code(row)]; at >= 0) rows[at++] = row;
  }
  return rows;
}

// The numbers at the column's ends and on both sides of a void may be outliers.
void HideOutliers(v1::Bands& found) {
  auto& bands = *found.mutable_bands();
  const double range = bands.rbegin()->high() - bands.begin()->low();
  for (int i = 1; i < bands.size(); ++i) {
    const double gap = bands[i].low() - bands[i - 1].high();
    if (gap < kVoidShare * range) continue;
    const double unit = std::pow(10, std::floor(std::log10(gap / 4)));
    // The bounds only ever widen, whatever the division rounds.
    const double high = bands[i - 1].high();
    bands[i - 1].set_high(std::max(high, std::ceil(high / unit) * unit));
    bands[i].set_low(std::min(bands[i].low(), std::floor(bands[i].low() / unit) * unit));
  }
  bands.begin()->clear_low();
  bands.rbegin()->clear_high();
}

std::optional<v1::Bands> BandsOf(const ColumnView& number, std::span<const int64_t> rows,
                                 const ColumnView& label, double required, WorkMeter& meter) {
  v1::Bands found;
  std::vector<double> label_rows(label.counts().size());
  double total = 0;
  for (int64_t previous = -1; const int64_t row : rows) {
    meter.Spend(1);
    const double value = number.number(row);
    const int32_t code = label.code(row);
    if (IsWithheld(label.cells().values[code])) continue;
    if (previous < 0 || code != label.code(previous)) {
      const bool shares_a_number = previous >= 0 && value == number.number(previous);
      if (shares_a_number ||
          std::cmp_equal(found.bands_size(), kMostBandsPerLabel * label_rows.size())) {
        return std::nullopt;
      }
      v1::Bands::Band& band = *found.add_bands();
      band.set_low(value);
      band.set_label(label.cells().values[code]);
    }
    found.mutable_bands()->rbegin()->set_high(value);
    ++label_rows[code];
    ++total;
    previous = row;
  }
  // What the labels would cost to write down, less what the bands' edges and labels do.
  double evidence = -found.bands_size() * std::log(total * static_cast<double>(label_rows.size()));
  for (const double count : label_rows) evidence += count > 0 ? count * std::log(total / count) : 0;
  if (found.bands_size() < 2 || evidence < required) return std::nullopt;
  HideOutliers(found);
  return found;
}

}  // namespace

std::vector<v1::Fact> FindBands(Columns columns, WorkMeter& meter, int64_t limit) {
  const double required = RequiredEvidence(std::pow(columns.size(), 2));
  std::vector<v1::Fact> facts;
  for (const ColumnView* number : columns) {
    if (number->number_codes().empty() || meter.Reached(limit)) continue;
    meter.Spend(number->rows());
    const std::vector<int64_t> rows = RowsByNumber(*number);
    for (const ColumnView* label : columns) {
      if (label->counts().size() > std::min(kMostLabels, number->number_codes().size() - 1))
        continue;
      if (auto bands = BandsOf(*number, rows, *label, required, meter)) {
        facts.push_back(NewFact(absl::StrCat("range of ", number->name(), " -> ", label->name()),
                                {{number, label}}));
        *facts.back().mutable_bands() = *std::move(bands);
      }
    }
  }
  return facts;
}

}  // namespace tabgen
