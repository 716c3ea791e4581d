// Compares the numbers of two columns that count in different units, such as days and seconds.
#pragma once

#include "tabgen/v1/table.pb.h"
#include "worker/profile/interval.h"

namespace tabgen {

// Whether both hold plain numbers, or both dates, or both times of day.
bool AreComparable(const v1::Column& a, const v1::Column& b);

// The functions below are for comparable columns.

// Whether equal numbers mean the same in both.
bool HaveOneScale(const v1::Column& a, const v1::Column& b);

// The number of `to` in which a number of `from` begins. NaN stays NaN.
double Rescale(double number, const v1::Column& from, const v1::Column& to);

// All numbers of `to` that are neither below nor above it, as each minute of a day is to the day.
Interval EqualNumbers(double number, const v1::Column& from, const v1::Column& to);

}  // namespace tabgen
