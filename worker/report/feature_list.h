// Chooses the features by which each type of column is compared.
#pragma once

#include <string_view>
#include <vector>

#include "core/table.h"
#include "tabgen/v1/evaluation.pb.h"
#include "tabgen/v1/table.pb.h"
#include "worker/report/feature.h"

namespace tabgen::report {

struct FeatureList {
  // Whether the column of this name is meant to differ from the real one.
  bool IsLeftOut(std::string_view name) const;

  // These see the main features, and then the details.
  int size() const { return static_cast<int>(main.size() + details.size()); }
  const Feature& operator[](size_t i) const {
    return i < main.size() ? main[i] : details[i - main.size()];
  }

  // What all metrics compare. A plain column has just one, as in other tools' figures.
  std::vector<Feature> main;
  // Sides of a column that its main feature hides, such as a date's weekday. Only their own
  // distributions are compared.
  std::vector<Feature> details;
  // What was chosen for each column.
  std::vector<v1::ComparedColumn> columns;
};

// Covers the table's columns, and those of the first few items of its lists. No feature's name has
// a value in it that fewer than `privacy_threshold` rows hold.
FeatureList ListFeatures(const Table& real, const v1::TableLayout& layout, int privacy_threshold);

}  // namespace tabgen::report
