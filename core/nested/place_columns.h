// Makes the cells of the columns that describe one place.
#pragma once

#include <cstdint>
#include <vector>

#include "core/nested/place.h"
#include "core/table.h"

namespace tabgen {

// What a place holds in each row of a table.
using RowForms = std::vector<Form>;

inline bool IsScalar(Form form) { return form >= Form::kString; }

// Takes the place's scalars as text, with a row for each.
TextColumn TakeScalars(Place& place);

// Says what the `scalars`, one for each such form, are stored as.
void DescribeScalars(const RowForms& forms, TextColumn& scalars);

// A column with a row for each object, or for each list.
TextColumn ObjectCells(const RowForms& forms);
TextColumn LengthCells(const Place& place, bool has_items);

// Gives a column a row for each form. It has one for those from `least` to `most` so far, and the
// others get reserved cells. Of a place's columns, only one `shows_nulls`.
void Spread(const RowForms& forms, Form least, Form most, bool shows_nulls, TextColumn& column);

}  // namespace tabgen
