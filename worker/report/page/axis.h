// The bins that a chart sorts one feature into. Charts draw only bins and never rows, and this is
// what keeps rare labels and outliers off the page.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "worker/report/frame.h"
#include "worker/report/reference.h"

namespace tabgen::report {

// A label has a bin if enough real rows hold it, and the others share the last. Numbers have bins
// of one round width, of which the outer two also take all that lies beyond them.
class Axis {
 public:
  // `reference` must outlive the axis, which has at most about `bins` bins.
  Axis(const Reference& reference, const Frame& synthetic, int column, int bins);

  const Feature& feature() const { return *feature_; }
  // 0 if there are too few real numbers to show any.
  int size() const { return size_; }

  // Whether the bin is that of all the labels without one of their own.
  bool IsOthers(int bin) const { return feature_->is_label() && bin == shown_labels_; }

  // For each row: its bin, or -1 for a missing number.
  std::vector<int> Bins(const Frame& frame) const;

  // A bin's label, or the number at which it begins.
  std::string Name(int bin) const;
  // Where in a bin its name belongs: 0 for its start, or 0.5 if it holds just that value.
  double name_offset() const { return name_offset_; }
  // The bins that have room for their names.
  std::vector<int> NamedBins() const;

 private:
  void FitLabels(std::span<const double> synthetic, int bins);
  void FitNumbers(std::span<const double> sorted, int bins);
  // The least round amount of the feature's numbers that is not below `amount`.
  double RoundAmount(double amount) const;
  // Null unless the numbers are dates or times.
  const v1::TimeFormat* time_format() const;

  const Feature* feature_;
  int column_;
  int threshold_;
  int size_ = 0;
  double name_offset_ = 0.5;
  // For labels: how many have a bin of their own.
  int shown_labels_ = 0;
  // For numbers: the first bin begins at `first_ * width_`.
  double first_ = 0;
  double width_ = 1;
};

// Each bin's share of all the rows, or 0 where fewer than `threshold` rows are in it.
std::vector<double> VisibleShares(std::span<const int> bins, int size, int threshold);

}  // namespace tabgen::report
