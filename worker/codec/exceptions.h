// Facts that the input sometimes breaks.
//
// Such a fact gets a hidden column that says whether a row is an exception. The model learns which
// rows are, calibration holds them to the input's share, and all other rows keep the fact.
#pragma once

#include <span>

#include "worker/codec/fit_coding.h"
#include "worker/profile/column_view.h"

namespace tabgen {

// `fitted` is otherwise complete. A fact with only a few exceptions is kept without any.
void AddExceptionColumns(std::span<const ColumnView> columns, FittedCoding& fitted);

}  // namespace tabgen
