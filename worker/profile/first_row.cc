#include "worker/profile/first_row.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"

#include "core/cell_format.h"
#include "core/quoted.h"

namespace tabgen {

absl::Status CheckFirstRowIsData(const Table& table, const v1::TableLayout& layout) {
  std::vector<std::string> captions;
  int filled = 0;
  for (int i = 0; i < layout.columns_size(); ++i) {
    const v1::Column& column = layout.columns(i);
    const std::vector<int32_t>& codes = table.columns[i].codes;
    const std::string& cell = table.columns[i].values[codes.front()];
    filled += cell.empty() ? 0 : 1;
    if (!IsNumeric(column)) continue;
    if (ParseNumber(cell, column)) return absl::OkStatus();
    if (!IsMissing(cell, column) && std::ranges::count(codes, codes.front()) == 1) {
      captions.push_back(absl::StrCat(Quoted(cell), " in column ", Quoted(column.name())));
    }
  }
  // One may be a stray cell, unless it stands alone among empty ones.
  const size_t needed = filled == 1 && layout.columns_size() > 1 ? 1 : 2;
  if (captions.size() < needed) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      "the first row has text where the others have numbers, such as ", captions.front(),
      "; remove it if it gives units or names, or move it down if it is data"));
}

}  // namespace tabgen
