// The arithmetic of a formula between columns, for finding it and for sampling with it.
#pragma once

#include <cmath>

#include "tabgen/v1/fact.pb.h"
#include "tabgen/v1/table.pb.h"
#include "worker/profile/number_scale.h"

namespace tabgen {

// `number` without the digits that the format does not have, or that rounding errors brought.
inline double RoundToFormat(double number, const v1::NumberFormat& format) {
  constexpr int kMostExactDecimals = 12;
  if (format.max_decimals() > kMostExactDecimals) return number;
  const double scale = std::pow(10, format.max_decimals());
  return std::abs(number * scale) < 0x1p53 ? std::round(number * scale) / scale : number;
}

// One row's cell in one of a formula's columns.
struct Operand {
  const v1::Column& column;
  double number;
};

// The formula's value, given the `operand(i)` for each of its `terms` columns. A term that is no
// number counts as 0, and a gap counts from the first that is one.
template <typename OperandOf>
double Evaluate(const v1::Formula& formula, int terms, OperandOf operand,
                const v1::Column& result) {
  for (int i = 0; formula.gap() && i < terms; ++i) {
    const Operand start = operand(i);
    if (!std::isnan(start.number)) return Rescale(start.number, start.column, result);
  }
  if (formula.gap()) return 0;
  const bool is_sum = !formula.weights().empty();
  double value = is_sum ? 0 : formula.factor();
  for (int i = 0; i < terms; ++i) {
    const double term = operand(i).number;
    const double number = std::isnan(term) ? 0 : term;
    value = is_sum ? value + formula.weights(i) * number : value * number;
  }
  return RoundToFormat(value, result.number_format());
}

}  // namespace tabgen
