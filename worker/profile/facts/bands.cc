#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"

#include "worker/profile/facts/searches.h"

namespace tabgen {
namespace {

constexpr size_t kMostLabels = 64;
// A label may have two bands, as "night" has among hours.
constexpr size_t kMostBandsPerLabel = 2;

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

std::optional<v1::Bands> BandsOf(const ColumnView& number, std::span<const int64_t> rows,
                                 const ColumnView& label, double required, WorkMeter& meter) {
  v1::Bands found;
  std::vector<double> label_rows(label.counts().size());
  for (size_t i = 0; i < rows.size(); ++i) {
    meter.Spend(1);
    const double value = number.number(rows[i]);
    const int32_t code = label.code(rows[i]);
    if (i == 0 || code != label.code(rows[i - 1])) {
      const bool shares_a_number = i > 0 && value == number.number(rows[i - 1]);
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
  }
  // What the labels would cost to write down, less what the bands' edges and labels do.
  const auto total = static_cast<double>(rows.size());
  double evidence = -found.bands_size() * std::log(total * static_cast<double>(label_rows.size()));
  for (const double count : label_rows) evidence += count > 0 ? count * std::log(total / count) : 0;
  if (evidence < required) return std::nullopt;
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
