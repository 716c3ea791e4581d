// Chooses between two readings of a column: of its decimal mark, or of its dates' order.
#pragma once

#include <set>
#include <span>
#include <string_view>

#include "absl/status/statusor.h"

#include "tabgen/v1/table.pb.h"
#include "worker/profile/types/readers.h"

namespace tabgen {

// What a table's columns that have only one reading show.
class Conventions {
 public:
  // `dialect` must outlive this.
  Conventions(std::span<const Readings> columns, const v1::CsvDialect& dialect);

  // The only reading, or the one that the other columns or the dialect speak for. Otherwise an
  // INVALID_ARGUMENT that names the option which would settle it.
  absl::StatusOr<v1::Column> Choose(const Readings& readings, std::string_view name) const;

 private:
  absl::StatusOr<size_t> ChooseMark(const Readings& readings, std::string_view name) const;
  absl::StatusOr<size_t> ChooseOrder(const Readings& readings, std::string_view name) const;

  const v1::CsvDialect& dialect_;
  std::set<Convention> shown_;
};

}  // namespace tabgen
