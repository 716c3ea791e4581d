// A table that is checked, beside the real one that its rules came from.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"

#include "core/table.h"
#include "tabgen/v1/table.pb.h"
#include "worker/profile/column_view.h"

namespace tabgen {

// One column of both tables. Cells that mean the same have the same id, in either table.
class PairedColumn {
 public:
  static constexpr int32_t kNoId = -1;

  // All three must outlive it.
  PairedColumn(const v1::Column& column, const TextColumn& real, const TextColumn& checked);

  const v1::Column& column() const { return real_.column(); }
  const ColumnView& real() const { return real_; }
  const ColumnView& checked() const { return checked_; }

  int32_t RealId(int64_t row) const { return real_ids_[real_.code(row)]; }
  // kNoId if neither table has the value.
  int32_t IdOfText(std::string_view text) const;

  // Of a row of the checked table.
  int32_t id(int64_t row) const { return checked_ids_[checked_.code(row)]; }
  double number(int64_t row) const { return checked_.number(row); }
  const std::string& text(int64_t row) const { return checked_.cells().values[checked_.code(row)]; }

 private:
  std::vector<int32_t> NumberValues(const TextColumn& cells);

  ColumnView real_;
  ColumnView checked_;
  absl::flat_hash_map<std::string, int32_t> id_of_key_;
  // For each code.
  std::vector<int32_t> real_ids_;
  std::vector<int32_t> checked_ids_;
};

// Reads each column when it is first asked for. The arguments must outlive it.
class PairedTables {
 public:
  PairedTables(const v1::TableLayout& layout, const Table& real, const Table& checked)
      : layout_(layout), real_(real), checked_(checked) {}

  // The names are the layout's. INVALID_ARGUMENT if a table lacks one.
  absl::StatusOr<std::vector<const PairedColumn*>> Find(const std::vector<std::string>& names);

 private:
  const v1::TableLayout& layout_;
  const Table& real_;
  const Table& checked_;
  std::map<std::string, PairedColumn> columns_;
};

}  // namespace tabgen
