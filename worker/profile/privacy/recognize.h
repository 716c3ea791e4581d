// Recognises identifiers and personal data.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "tabgen/v1/table.pb.h"
#include "worker/profile/types/column_cells.h"

namespace tabgen {

// EMAIL, PHONE or CARD if one text alone leaves little doubt that it is that.
std::optional<v1::ColumnType> RecognizeCell(std::string_view cell);

// IDENTIFIER, EMAIL, PHONE, CARD or NAME if the column is that. CATEGORY for postcodes,
// which are no numbers although they may look it. `cells` leaves out the missing ones.
//
// Ask before trying numbers, tags and text, and after trying booleans and dates.
std::optional<v1::ColumnType> RecognizeColumn(std::string_view header,
                                              std::span<const CountedCell> cells);

}  // namespace tabgen
