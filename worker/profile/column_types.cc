#include "worker/profile/column_types.h"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

#include "core/quoted.h"
#include "core/reserved_cells.h"
#include "core/status_macros.h"
#include "worker/profile/types/conventions.h"
#include "worker/profile/types/readers.h"

namespace tabgen {
namespace {

struct Reader {
  bool Gives(v1::ColumnType type) const { return std::ranges::count(types, type) > 0; }

  Readings (*read)(const Inquiry&);
  std::array<v1::ColumnType, 5> types;
  // Whether a column that its file calls integers may be of these types instead.
  bool refines_integers = false;
};

// A column has the first type that it fits, and is a category if it fits none.
constexpr auto kReaders = std::to_array<Reader>({
    {ReadNested, {v1::COLUMN_TYPE_ARRAY, v1::COLUMN_TYPE_OBJECT}},
    {ReadBooleans, {v1::COLUMN_TYPE_BOOLEAN}},
    {ReadTimes, {v1::COLUMN_TYPE_DATETIME}, /*refines_integers=*/true},
    {ReadClockNumbers, {v1::COLUMN_TYPE_DATETIME}, /*refines_integers=*/true},
    {ReadPersonalData,
     {v1::COLUMN_TYPE_IDENTIFIER, v1::COLUMN_TYPE_EMAIL, v1::COLUMN_TYPE_PHONE,
      v1::COLUMN_TYPE_CARD, v1::COLUMN_TYPE_NAME},
     /*refines_integers=*/true},
    {ReadNumbers, {v1::COLUMN_TYPE_INTEGER, v1::COLUMN_TYPE_DECIMAL}, /*refines_integers=*/true},
    {ReadTags, {v1::COLUMN_TYPE_TAGS}},
    {ReadText, {v1::COLUMN_TYPE_TEXT}},
});

Readings ReadAs(v1::ColumnType type, Inquiry inquiry) {
  inquiry.forced_type = type;
  const auto* reader =
      std::ranges::find_if(kReaders, [&](const Reader& r) { return r.Gives(type); });
  return reader == kReaders.end() ? Readings::Only(type) : reader->read(inquiry);
}

Readings Infer(const Inquiry& inquiry) {
  const v1::ColumnType declared = inquiry.column.declared_type;
  for (const Reader& reader : kReaders) {
    Readings readings;
    if (declared != v1::COLUMN_TYPE_UNSPECIFIED && reader.Gives(declared)) {
      readings = ReadAs(declared, inquiry);
    }
    const bool is_free = declared == v1::COLUMN_TYPE_UNSPECIFIED ||
                         (declared == v1::COLUMN_TYPE_INTEGER && reader.refines_integers);
    if (readings.list.empty() && is_free) readings = reader.read(inquiry);
    if (!readings.list.empty()) return readings;
  }
  return Readings::Only(v1::COLUMN_TYPE_CATEGORY);
}

bool IsNested(v1::ColumnType type) { return kReaders.front().Gives(type); }

// `requested` is the spec's type, if it gives one. The type that is inferred anyway changes
// nothing.
absl::StatusOr<Readings> Read(const Inquiry& inquiry, v1::ColumnType requested) {
  Readings readings = Infer(inquiry);
  if (requested == v1::COLUMN_TYPE_UNSPECIFIED) return readings;
  const auto has_it = [&](const Reading& reading) { return reading.column.type() == requested; };
  if (std::ranges::any_of(readings.list, has_it)) return readings;

  const auto refusal = [&](const auto&... reason) {
    const std::string_view name = absl::StripPrefix(v1::ColumnType_Name(requested), "COLUMN_TYPE_");
    return absl::InvalidArgumentError(absl::StrCat("column ", Quoted(inquiry.column.name),
                                                   " cannot have the type ",
                                                   absl::AsciiStrToLower(name), reason...));
  };
  if (IsNested(requested) || IsNested(readings.list.front().column.type())) {
    return refusal(", since the file says where its arrays and objects are; leave the type out");
  }
  readings = ReadAs(requested, inquiry);
  if (!readings.list.empty()) return readings;
  return refusal(", since it holds ", Quoted(readings.example),
                 "; give it another type, or correct such cells");
}

void Describe(const TextColumn& text, const ColumnCells& cells, v1::Column& column) {
  column.set_name(text.name);
  column.set_distinct_count(std::ssize(text.values));
  *column.mutable_storage() = text.storage;
  for (const CountedCell& cell : cells.missing) {
    // `NA` may be North America.
    const bool may_be_label = !cell.text.empty() && !IsReservedCell(cell.text);
    if (may_be_label && column.type() == v1::COLUMN_TYPE_CATEGORY) continue;
    column.add_missing_spellings(cell.text);
    column.set_missing_count(column.missing_count() + cell.rows);
  }
}

// The type that the spec gives each column, if any.
absl::StatusOr<std::vector<v1::ColumnType>> RequestedTypes(const Table& table,
                                                           const v1::TableSpec& spec) {
  std::vector<v1::ColumnType> types(table.columns.size(), v1::COLUMN_TYPE_UNSPECIFIED);
  for (const v1::ColumnSpec& request : spec.columns()) {
    const auto error = [&](std::string_view problem) {
      return absl::InvalidArgumentError(
          absl::StrCat("the spec names the column ", Quoted(request.name()), problem));
    };
    const auto found = std::ranges::find(table.columns, request.name(), &TextColumn::name);
    if (found == table.columns.end()) {
      return error(", which the table does not have; spell it as the header does");
    }
    if (!v1::ColumnType_IsValid(request.type())) {
      return error(" with an unknown type; use one that `profile` shows, such as category");
    }
    v1::ColumnType& type = types[found - table.columns.begin()];
    if (type != v1::COLUMN_TYPE_UNSPECIFIED) return error(" twice; keep one of the entries");
    type = request.type();
  }
  return types;
}

}  // namespace

absl::StatusOr<v1::TableLayout> InferLayout(const Table& table, const v1::TableSpec& spec,
                                            WorkMeter& meter) {
  ASSIGN_OR_RETURN(const std::vector<v1::ColumnType> types, RequestedTypes(table, spec));
  std::vector<Readings> columns;
  for (const TextColumn& column : table.columns) {
    const ColumnCells cells(column);
    meter.Spend(table.row_count());
    ASSIGN_OR_RETURN(Readings readings,
                     Read({column, cells, table.dialect, meter}, types[columns.size()]));
    RETURN_IF_ERROR(meter.status());
    for (Reading& reading : readings.list) Describe(column, cells, reading.column);
    columns.push_back(std::move(readings));
  }

  v1::TableLayout layout;
  *layout.mutable_dialect() = table.dialect;
  *layout.mutable_storage() = table.storage;
  const Conventions conventions(columns, table.dialect);
  for (size_t i = 0; i < columns.size(); ++i) {
    ASSIGN_OR_RETURN(*layout.add_columns(), conventions.Choose(columns[i], table.columns[i].name));
  }
  return layout;
}

}  // namespace tabgen
