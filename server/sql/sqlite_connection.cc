#include "server/sql/sqlite_connection.h"

#include <sqlite3.h>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"

#include "core/status_macros.h"

namespace tabgen::sql {
namespace {

constexpr int kBusyTimeoutMs = 10'000;

int Bind(sqlite3_stmt* statement, int index, const Value& value) {
  if (const auto* number = std::get_if<int64_t>(&value)) {
    return sqlite3_bind_int64(statement, index, *number);
  }
  if (const auto* text = std::get_if<std::string>(&value)) {
    return sqlite3_bind_text64(statement, index, text->data(), text->size(), SQLITE_STATIC,
                               SQLITE_UTF8);
  }
  const std::string& bytes = std::get<Bytes>(value).data;
  return sqlite3_bind_blob64(statement, index, bytes.data(), bytes.size(), SQLITE_STATIC);
}

Value ReadColumn(sqlite3_stmt* statement, int column) {
  const int type = sqlite3_column_type(statement, column);
  if (type == SQLITE_INTEGER) return int64_t{sqlite3_column_int64(statement, column)};
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement, column));
  std::string bytes(data, data + sqlite3_column_bytes(statement, column));
  if (type == SQLITE_TEXT) return bytes;
  return Bytes{std::move(bytes)};
}

absl::StatusCode CodeOf(int sqlite_code) {
  switch (sqlite_code) {
    case SQLITE_BUSY:
    case SQLITE_CANTOPEN:
    case SQLITE_IOERR:
      return absl::StatusCode::kUnavailable;
    case SQLITE_FULL:
    case SQLITE_NOMEM:
      return absl::StatusCode::kResourceExhausted;
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
      return absl::StatusCode::kDataLoss;
    default:
      return absl::StatusCode::kInternal;
  }
}

}  // namespace

void SqliteConnection::Closer::operator()(sqlite3* connection) const {
  sqlite3_close_v2(connection);
}

void SqliteConnection::Closer::operator()(sqlite3_stmt* statement) const {
  sqlite3_finalize(statement);
}

absl::StatusOr<SqliteConnection> SqliteConnection::Open(const std::string& path) {
  sqlite3* handle = nullptr;
  const int code =
      sqlite3_open_v2(path.c_str(), &handle,
                      SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
  SqliteConnection connection;
  connection.path_ = path;
  connection.connection_.reset(handle);
  if (code != SQLITE_OK) return connection.LastError();
  sqlite3_busy_timeout(handle, kBusyTimeoutMs);
  return connection;
}

absl::StatusOr<std::vector<Row>> SqliteConnection::Query(std::string_view statement,
                                                         Parameters parameters) {
  ASSIGN_OR_RETURN(sqlite3_stmt* const prepared, Prepare(statement));
  const absl::Cleanup reset = [prepared] {
    sqlite3_reset(prepared);
    sqlite3_clear_bindings(prepared);
  };
  for (int number = 1; const Value& value : parameters) {
    // SQLite takes `$2` for a name, and numbers the names in their order of appearance.
    const int index = sqlite3_bind_parameter_index(prepared, absl::StrCat("$", number++).c_str());
    if (Bind(prepared, index, value) != SQLITE_OK) return LastError();
  }
  std::vector<Row> rows;
  for (int code = sqlite3_step(prepared); code != SQLITE_DONE; code = sqlite3_step(prepared)) {
    if (code != SQLITE_ROW) return LastError();
    Row& row = rows.emplace_back();
    for (int column = 0; column < sqlite3_column_count(prepared); ++column) {
      row.values.push_back(ReadColumn(prepared, column));
    }
  }
  return rows;
}

absl::StatusOr<sqlite3_stmt*> SqliteConnection::Prepare(std::string_view statement) {
  auto& cached = statements_[statement];
  if (cached == nullptr) {
    sqlite3_stmt* prepared = nullptr;
    if (sqlite3_prepare_v3(connection_.get(), statement.data(), static_cast<int>(statement.size()),
                           SQLITE_PREPARE_PERSISTENT, &prepared, nullptr) != SQLITE_OK) {
      return LastError();
    }
    cached.reset(prepared);
  }
  return cached.get();
}

absl::Status SqliteConnection::LastError() const {
  return absl::Status(CodeOf(sqlite3_errcode(connection_.get())),
                      absl::StrCat("database ", path_, ": ", sqlite3_errmsg(connection_.get())));
}

}  // namespace tabgen::sql
