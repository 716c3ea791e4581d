// A column, or one side of it, as the metrics see it: one number for each row.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/table.h"
#include "tabgen/v1/table.pb.h"

namespace tabgen::report {

// The value of a number is itself, or NaN if it is missing. The value of a label is its index in
// `labels`, or their count if it is not among them.
struct Feature {
  struct Label {
    // Empty for the one label that stands for all missing cells.
    std::string text;
    // Real rows that hold it.
    int64_t rows = 0;
  };
  // Leads from a table to one item of each list in one of its columns.
  struct Step {
    int column = 0;
    int item = 0;
  };

  bool is_label() const { return labels_of != nullptr; }
  // How many different values labels can have. 0 for numbers.
  int label_values() const { return is_label() ? static_cast<int>(labels.size()) + 1 : 0; }
  bool IsMissing(double value) const { return std::isnan(value) || value == missing_label; }

  // How many labels, the first, enough real rows hold for them not to be rare.
  int CommonLabels(int privacy_threshold) const;
  // The text by which a report may call a label. Empty for one that is rare or personal.
  std::string_view PublicName(int label, int privacy_threshold) const;

  // Such as `price`, `lines[0].price` inside a list, or `ordered (weekday)`.
  std::string name;
  v1::Column column;
  // The way to the column's table, and its index there.
  std::vector<Step> path;
  int index = 0;

  // One of these reads a cell that is not missing. Of several labels, such as a text's words, each
  // row stands for one, by lot. Over many rows, that shows how common each is.
  std::function<double(std::string_view)> number_of;
  std::function<std::vector<std::string>(std::string_view)> labels_of;
  // What the numbers count, if they are not the column's own. Such as `words`.
  std::string_view unit;
  // What to call the numbers from 0 up, if they have names.
  std::span<const std::string_view> number_names;

  // The commonest first.
  std::vector<Label> labels;
  int missing_label = -1;
};

// Fills in the feature's labels: the `most` commonest of the real table, and the missing one.
void CountLabels(const Table& real, Feature& feature, size_t most);

// The feature's value in each of `rows`. `table` is the real one, or was conformed to it.
std::vector<double> FeatureValues(const Feature& feature, const Table& table,
                                  std::span<const int64_t> rows);

}  // namespace tabgen::report
