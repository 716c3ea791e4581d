// The arithmetic of a sum or a product between columns, for finding it and for sampling with it.
#pragma once

#include <cmath>

#include "tabgen/v1/fact.pb.h"
#include "tabgen/v1/table.pb.h"

namespace tabgen {

// `number` without the digits that the format does not have, or that rounding errors brought.
inline double RoundToFormat(double number, const v1::NumberFormat& format) {
  constexpr int kMostExactDecimals = 12;
  if (format.max_decimals() > kMostExactDecimals) return number;
  const double scale = std::pow(10, format.max_decimals());
  return std::abs(number * scale) < 0x1p53 ? std::round(number * scale) / scale : number;
}

// The formula's value, given `term(i)` for each of its `terms` columns. A term that is no number
// counts as 0.
template <typename Term>
double Evaluate(const v1::Formula& formula, int terms, Term term, const v1::NumberFormat& format) {
  const bool is_sum = !formula.weights().empty();
  double value = is_sum ? 0 : formula.factor();
  for (int i = 0; i < terms; ++i) {
    const double number = std::isnan(term(i)) ? 0 : term(i);
    value = is_sum ? value + formula.weights(i) * number : value * number;
  }
  return RoundToFormat(value, format);
}

}  // namespace tabgen
