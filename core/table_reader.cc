#include "core/table_reader.h"

#include <utility>

#include "absl/strings/str_cat.h"

#include "core/columnar/reader.h"
#include "core/csv/formulas.h"
#include "core/csv/reader.h"
#include "core/file_kind.h"
#include "core/json/reader.h"
#include "core/nested/flatten.h"
#include "core/quoted.h"
#include "core/status_macros.h"
#include "core/text_input.h"

namespace tabgen {
namespace {

absl::Status CheckOptions(const v1::ReadOptions& options) {
  const std::string& mark = options.decimal_mark();
  if (!mark.empty() && mark != "." && mark != ",") {
    return absl::InvalidArgumentError(
        absl::StrCat(Quoted(mark), R"( cannot be the decimal mark; give "." or ",")"));
  }
  const std::string& order = options.date_order();
  if (!order.empty() && order != "dmy" && order != "mdy") {
    return absl::InvalidArgumentError(
        absl::StrCat(Quoted(order), R"( cannot be the order of a date; give "dmy" or "mdy")"));
  }
  return absl::OkStatus();
}

absl::StatusOr<Table> ReadFormat(const v1::TableLayout& like, std::string contents,
                                 const FileKind& kind, const v1::ReadOptions& options,
                                 const ReadLimits& limits) {
  if (kind.gzipped) {
    ASSIGN_OR_RETURN(contents, Gunzip(contents, limits));
  }
  if (std::ssize(contents) > limits.bytes) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the file is longer than the limit of ", limits.bytes, " bytes; use a sample of its rows"));
  }
  if (!IsColumnar(kind.format)) {
    ASSIGN_OR_RETURN(contents, DecodeText(std::move(contents), options.encoding()));
  }
  if (kind.format == v1::FILE_FORMAT_UNSPECIFIED) {
    return ReadCsv(std::move(contents), options, limits);
  }
  Place records = ExpectedPlaces(like);
  v1::TableStorage storage;
  storage.set_format(kind.format);
  if (IsColumnar(kind.format)) {
    ASSIGN_OR_RETURN(*storage.mutable_arrow_schema(),
                     ReadColumnar(std::move(contents), kind.format, limits, records));
  } else {
    RETURN_IF_ERROR(ReadJson(std::move(contents), kind.format, limits, records));
  }
  return Flatten(std::move(records), storage, limits);
}

void PassOn(const v1::ReadOptions& options, Table& table) {
  if (table.storage.format() != v1::FILE_FORMAT_UNSPECIFIED) {
    table.dialect.set_separator(",");
    table.dialect.set_header(true);
  }
  table.dialect.set_decimal_mark(options.decimal_mark());
  table.dialect.set_date_order(options.date_order());
  for (const TextColumn& column : table.columns) {
    if (column.items != nullptr) PassOn(options, *column.items);
  }
}

absl::StatusOr<Table> Read(const v1::TableLayout& like, std::string contents,
                           std::string_view file_name, const v1::ReadOptions& options,
                           const ReadLimits& limits) {
  RETURN_IF_ERROR(CheckOptions(options));
  ASSIGN_OR_RETURN(const FileKind kind, KindOfFile(file_name));
  ASSIGN_OR_RETURN(Table table, ReadFormat(like, std::move(contents), kind, options, limits));
  PassOn(options, table);
  NoteFormulas(table);
  return table;
}

}  // namespace

absl::StatusOr<Table> ReadTable(std::string contents, std::string_view file_name,
                                const v1::ReadOptions& options, const ReadLimits& limits) {
  return ReadTableLike({}, std::move(contents), file_name, options, limits);
}

absl::StatusOr<Table> ReadTableLike(const v1::TableLayout& layout, std::string contents,
                                    std::string_view file_name, const v1::ReadOptions& options,
                                    const ReadLimits& limits) {
  absl::StatusOr<Table> table = Read(layout, std::move(contents), file_name, options, limits);
  if (table.ok() || file_name.empty()) return table;
  return absl::Status(table.status().code(),
                      absl::StrCat(Quoted(file_name), ": ", table.status().message()));
}

}  // namespace tabgen
