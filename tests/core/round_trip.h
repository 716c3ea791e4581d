// Writes a table's own rows back out, as sampling would if it copied them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/file_encoder.h"
#include "core/row_chunk.h"
#include "core/status_macros.h"
#include "core/table.h"

namespace tabgen {

// The layout that the file itself declares.
inline v1::TableLayout DeclaredLayout(const Table& table) {
  v1::TableLayout layout;
  *layout.mutable_dialect() = table.dialect;
  *layout.mutable_storage() = table.storage;
  for (const TextColumn& column : table.columns) {
    v1::Column& described = *layout.add_columns();
    described.set_name(column.name);
    described.set_type(column.declared_type);
    *described.mutable_storage() = column.storage;
    if (column.items != nullptr) *described.mutable_items() = DeclaredLayout(*column.items);
  }
  return layout;
}

// The file that `name` asks for, made from messages of `message_rows` rows.
inline absl::StatusOr<std::string> WriteTable(const Table& table, std::string_view name,
                                              int64_t message_rows = 3) {
  ASSIGN_OR_RETURN(FileEncoder encoder, FileEncoder::ForName(name));
  ASSIGN_OR_RETURN(const std::string chunk,
                   WriteRowChunk(DeclaredLayout(table), ToTextCells(table, 0, table.row_count())));
  std::string file;
  for (int64_t row = 0; row < table.row_count(); row += message_rows) {
    ASSIGN_OR_RETURN(const std::string message,
                     ConvertRowChunk(chunk, {.format = encoder.row_format(),
                                             .skip_rows = row,
                                             .max_rows = message_rows,
                                             .starts_file = row == 0,
                                             .separators = encoder.separators()}));
    ASSIGN_OR_RETURN(const std::string bytes, encoder.Add(message));
    file += bytes;
  }
  ASSIGN_OR_RETURN(const std::string ending, encoder.Finish());
  return file + ending;
}

// A line for each column, with its name and cells. The columns of items follow their array's.
inline std::vector<std::string> ColumnLines(const Table& table) {
  std::vector<std::string> lines;
  for (const TextColumn& column : table.columns) {
    std::string& line = lines.emplace_back(column.name + ":");
    for (const int32_t code : column.codes) line += " " + column.values[code];
    for (size_t mark = 0; (mark = line.find("\uFDD0")) != std::string::npos;) {
      line.replace(mark, 3, "~");
    }
    if (column.items == nullptr) continue;
    for (const std::string& item_line : ColumnLines(*column.items)) lines.push_back(item_line);
  }
  return lines;
}

}  // namespace tabgen
