// Where all of the server's state lives.
#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"

#include "core/object_store.h"
#include "server/sql/database.h"

namespace tabgen {

struct StorageOptions {
  // `postgresql://...`, `sqlite://PATH` or a plain path.
  std::string database;
  // As for ObjectStore::Open.
  std::string store;
  // The most that this server opens to PostgreSQL.
  int connections = 16;
  sql::Clock clock;
};

// Thread-safe.
struct Storage {
  std::unique_ptr<sql::Database> database;
  ObjectStore store;
};

absl::StatusOr<std::unique_ptr<sql::Database>> OpenDatabase(const StorageOptions& options);

// Opens both, and brings the schema up to date.
absl::StatusOr<Storage> OpenStorage(const StorageOptions& options);

}  // namespace tabgen
