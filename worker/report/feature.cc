#include "worker/report/feature.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include "absl/container/flat_hash_map.h"

#include "core/reserved_cells.h"
#include "worker/profile/privacy/recognize.h"
#include "worker/profile/privacy/stable_hash.h"
#include "worker/profile/text_columns.h"
#include "worker/report/respell.h"
#include "worker/report/statistics.h"

namespace tabgen::report {
namespace {

// The code of a cell in an item that its list does not have.
constexpr int32_t kNoCell = -1;

// A feature's cells in some rows of the outermost table.
struct Cells {
  std::span<const std::string> texts;
  std::vector<int32_t> codes;
};

Cells FindCells(const Feature& feature, const Table& outermost, std::vector<int64_t> places) {
  Cells cells = {.codes = std::vector<int32_t>(places.size(), kNoCell)};
  const Table* table = &outermost;
  for (const auto [column, item] : feature.path) {
    const TextColumn& lists = table->columns[column];
    if (lists.items == nullptr) return cells;
    const std::vector<int64_t> starts = ItemEdges(lists);
    for (int64_t& place : places) {
      const bool has_item = place != kNoCell && starts[place] + item < starts[place + 1];
      place = has_item ? starts[place] + item : kNoCell;
    }
    table = lists.items.get();
  }
  const TextColumn& column = table->columns[feature.index];
  cells.texts = column.values;
  for (size_t i = 0; i < places.size(); ++i) {
    if (places[i] != kNoCell) cells.codes[i] = column.codes[places[i]];
  }
  return cells;
}

}  // namespace

int Feature::CommonLabels(int privacy_threshold) const {
  return std::ranges::upper_bound(labels, privacy_threshold, std::greater(), &Label::rows) -
         labels.begin();
}

std::string_view Feature::PublicName(int label, int privacy_threshold) const {
  if (label == missing_label) return "(missing)";
  if (label >= CommonLabels(privacy_threshold)) return "";
  return RecognizeCell(labels[label].text) ? "" : std::string_view(labels[label].text);
}

void CountLabels(const Table& real, Feature& feature, size_t most) {
  std::vector<int64_t> rows(real.row_count());
  std::iota(rows.begin(), rows.end(), 0);
  const Cells cells = FindCells(feature, real, std::move(rows));
  std::vector<int64_t> counts(cells.texts.size());
  for (const int32_t code : cells.codes) {
    if (code != kNoCell) ++counts[code];
  }
  std::vector<Feature::Label>& labels = feature.labels;
  absl::flat_hash_map<std::string, size_t> indexes;
  int64_t missing = real.row_count();
  for (size_t code = 0; code < counts.size(); ++code) {
    if (counts[code] == 0 || HoldsNothing(cells.texts[code], feature.column)) continue;
    std::vector<std::string> texts = feature.labels_of(cells.texts[code]);
    std::ranges::sort(texts);
    texts.erase(std::ranges::unique(texts).begin(), texts.end());
    for (const std::string& text : texts) {
      const auto [entry, is_new] = indexes.emplace(text, labels.size());
      if (is_new) labels.push_back({text});
      labels[entry->second].rows += counts[code];
    }
    if (!texts.empty()) missing -= counts[code];
  }
  std::ranges::stable_sort(labels, std::greater(), &Feature::Label::rows);
  labels.resize(std::min(labels.size(), most));
  const auto place =
      std::ranges::upper_bound(labels, missing, std::greater(), &Feature::Label::rows);
  feature.missing_label = place - labels.begin();
  labels.insert(place, {"", missing});
}

std::vector<double> FeatureValues(const Feature& feature, const Table& table,
                                  std::span<const int64_t> rows) {
  absl::flat_hash_map<std::string_view, double> indexes;
  for (const Feature::Label& label : feature.labels) indexes.emplace(label.text, indexes.size());
  const double missing = feature.is_label() ? feature.missing_label : kNaN;
  const Cells cells = FindCells(feature, table, {rows.begin(), rows.end()});
  // The values of those cells that have just one.
  std::vector<std::optional<double>> known(cells.texts.size());
  const auto value_of = [&](int32_t code, int64_t row) {
    if (code == kNoCell) return missing;
    if (known[code]) return *known[code];
    const std::string& cell = cells.texts[code];
    if (HoldsNothing(cell, feature.column)) return known[code].emplace(missing);
    if (!feature.is_label()) return known[code].emplace(feature.number_of(cell));
    const std::vector<std::string> texts = feature.labels_of(cell);
    if (texts.empty()) return known[code].emplace(missing);
    const auto found = indexes.find(texts[HashBelow(MixHash(0, row), texts.size())]);
    const double value = found == indexes.end() ? indexes.size() : found->second;
    return texts.size() == 1 ? known[code].emplace(value) : value;
  };
  std::vector<double> values(rows.size());
  std::ranges::transform(cells.codes, rows, values.begin(), value_of);
  return values;
}

}  // namespace tabgen::report
