// One connection to an SQLite file.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"

#include "server/sql/database.h"

struct sqlite3;
struct sqlite3_stmt;

namespace tabgen::sql {

// Prepares each statement once. Not thread-safe.
class SqliteConnection {
 public:
  static absl::StatusOr<SqliteConnection> Open(const std::string& path);

  absl::StatusOr<std::vector<Row>> Query(std::string_view statement, Parameters parameters = {});

 private:
  struct Closer {
    void operator()(sqlite3* connection) const;
    void operator()(sqlite3_stmt* statement) const;
  };

  SqliteConnection() = default;

  absl::StatusOr<sqlite3_stmt*> Prepare(std::string_view statement);
  absl::Status LastError() const;

  std::string path_;
  std::unique_ptr<sqlite3, Closer> connection_;
  absl::flat_hash_map<std::string, std::unique_ptr<sqlite3_stmt, Closer>> statements_;
};

}  // namespace tabgen::sql
