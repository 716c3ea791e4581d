// Learns how a column writes its numbers.
#pragma once

#include <cstdint>
#include <limits>

#include "core/number_spelling.h"
#include "tabgen/v1/table.pb.h"
#include "worker/profile/types/votes.h"

namespace tabgen {

// The cells that it is shown must outlive it.
class NumberStyle {
 public:
  // `format` is what the cells are read with: their marks, and their unit.
  explicit NumberStyle(v1::NumberFormat format);

  void Add(const NumberSpelling& number, int64_t rows);

  // A format that writes new numbers as those were written.
  v1::NumberFormat Format() const;

  // Whether all of the numbers have as many digits before the mark.
  bool has_one_width() const { return whole_digits_.least == whole_digits_.most; }

 private:
  template <typename T>
  struct Extent {
    void Add(T value) {
      least = value < least ? value : least;
      most = value > most ? value : most;
    }
    bool empty() const { return least > most; }

    T least = std::numeric_limits<T>::max();
    T most = std::numeric_limits<T>::lowest();
  };

  void AddAffixes(const NumberSpelling& number, int64_t rows);
  void AddExponent(const NumberSpelling& number, int64_t rows);
  void SetAffixes(v1::NumberFormat& format) const;
  void SetExponent(v1::ExponentFormat& format) const;
  void SetLongIntegers(v1::NumberFormat& format) const;

  v1::NumberFormat format_;
  int64_t positive_rows_ = 0;
  Votes<AffixViews> unit_;
  Votes<AffixViews> negative_;
  Votes<AffixViews> positive_;
  Votes<AffixViews> singular_;
  bool is_grouped_ = false;
  bool is_padded_ = false;
  int needed_decimals_ = 0;
  Extent<int64_t> integers_;
  bool are_integers_ = true;
  int64_t common_divisor_ = PowerOfTen(18);

  // Of the numbers without an exponent.
  Extent<int> whole_digits_;
  Extent<int> fraction_digits_;
  Extent<double> plain_magnitudes_;
  // Rows with `.5`, less those with `0.5`.
  int64_t bare_fractions_ = 0;

  // Of those with one.
  Extent<int> mantissa_decimals_;
  Extent<int> exponent_digits_;
  Extent<double> scientific_magnitudes_;
  Votes<char> exponent_letters_;
  // Rows with `e+3`, less those with `e3`.
  int64_t exponent_pluses_ = 0;
};

}  // namespace tabgen
