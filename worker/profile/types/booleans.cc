// True and false.
#include <algorithm>
#include <array>

#include "absl/strings/match.h"

#include "core/cell_format.h"
#include "worker/profile/types/readers.h"

namespace tabgen {
namespace {

using Pair = std::array<std::string_view, 2>;

constexpr auto kPairs =
    std::to_array<Pair>({{"true", "false"}, {"yes", "no"}, {"t", "f"}, {"y", "n"}});

// A text that this many rows have is a third answer, such as `maybe`, and no stray.
constexpr int64_t kRowsOfAnAnswer = 5;

// A cell that keeps the column from being made of those that `fits`, if there is one.
template <typename Fits>
std::optional<std::string_view> FindMisfit(const ColumnCells& cells, Fits fits) {
  int64_t strays = 0;
  for (const CountedCell& cell : cells.present) {
    if (fits(cell.text)) continue;
    strays += cell.rows;
    if (cell.rows >= kRowsOfAnAnswer || strays > cells.allowed_strays()) return cell.text;
  }
  return std::nullopt;
}

bool LooksBoolean(const ColumnCells& cells) {
  // A lone `F` or `N` is more likely an abbreviation.
  const std::vector<CountedCell>& present = cells.present;
  if (present.empty() || (present.size() == 1 && present.front().text.size() == 1)) return false;
  return std::ranges::any_of(kPairs, [&](const Pair& pair) {
    return !FindMisfit(cells, [&](std::string_view text) {
      return absl::EqualsIgnoreCase(text, pair[0]) || absl::EqualsIgnoreCase(text, pair[1]);
    });
  });
}

}  // namespace

Readings ReadBooleans(const Inquiry& inquiry) {
  if (!inquiry.is_forced() && !LooksBoolean(inquiry.cells)) return {};
  if (const auto misfit = FindMisfit(inquiry.cells, ParseBoolean)) return {.example = *misfit};
  return Readings::Only(v1::COLUMN_TYPE_BOOLEAN);
}

}  // namespace tabgen
