// Where all of the server's state lives.
#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"

#include "core/object_store.h"
#include "server/sql/database.h"
#include "server/sql/sqlite_database.h"

namespace tabgen {

// Thread-safe.
struct Storage {
  std::unique_ptr<sql::Database> database;
  ObjectStore store;
};

// Opens both, and brings the schema up to date. `database_url` is `sqlite://PATH` or a plain path.
absl::StatusOr<Storage> OpenStorage(const std::string& database_url, const std::string& store_url,
                                    sql::Clock clock = absl::Now);

}  // namespace tabgen
