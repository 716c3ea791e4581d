// Lets the model choose a time's weekday and its part of the day before the time itself.
#pragma once

#include <span>

#include "worker/codec/fit_coding.h"
#include "worker/profile/column_view.h"

namespace tabgen {

// Adds the hidden columns of each calendar whose time is not computed. Nothing may come between
// them and the time afterwards.
void AddCalendarColumns(std::span<const ColumnView> columns, FittedCoding& fitted);

}  // namespace tabgen
