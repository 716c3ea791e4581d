// Finds whether cells are numbered one after another, as `ORD-0017` and `ORD-0018` are.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "tabgen/v1/privacy.pb.h"

namespace tabgen {

// A counter like the one that made `cells`, which are distinct and in any order, if nearly all
// differ only in one number and at least half of the numbers in its range occur. It starts at a
// round number, and its `stand_in` is not set.
std::optional<v1::Invention::Counter> FindCounter(std::span<const std::string_view> cells);

}  // namespace tabgen
