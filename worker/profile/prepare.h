// Gets a table ready to be learned: typed, protected, with its lists as tables of their own, and
// with the rules that it keeps.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

#include "core/table.h"
#include "tabgen/v1/profile.pb.h"
#include "tabgen/v1/spec.pb.h"
#include "worker/profile/column_view.h"
#include "worker/profile/privacy/protect.h"
#include "worker/profile/profile.h"

namespace tabgen {

struct PreparedList;

struct PreparedTable {
  // They are valid while the table stays where it is.
  std::vector<ColumnView> Views() const;

  // Whether different cells of the column have become equal.
  bool HasStandIns(int column) const;

  // Without the dropped columns, and without any text that must not be reproduced.
  Table table;
  // Of that table. It can be shown to whoever may see sampled rows.
  v1::Profile profile;
  Protection protection;
  // For each column of arrays, tags or text that has any items.
  std::vector<PreparedList> lists;
  // For each row, whether it keeps all of the declared rules. Empty for tags and words.
  std::vector<bool> kept_rows;
};

struct PreparedList {
  int32_t column = 0;
  // The items of row i are from edge i up to edge i + 1.
  std::vector<int64_t> edges;
  PreparedTable items;
};

// The result depends on the arguments alone, so a resumed job sees the same. With kThorough, the
// profile lists the dependencies of the table as it was given. `tick` is called often, from the
// calling thread, and an error from it ends the work.
absl::StatusOr<PreparedTable> PrepareTable(Table table, const v1::TableSpec& spec,
                                           ProfileEffort effort,
                                           const std::function<absl::Status()>& tick);

}  // namespace tabgen
