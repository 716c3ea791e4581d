#include "server/catalog/storage.h"

#include <filesystem>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

#include "core/status_macros.h"
#include "server/catalog/schema.h"
#include "server/sql/migrate.h"
#include "server/sql/postgres_database.h"
#include "server/sql/sqlite_database.h"

namespace tabgen {

absl::StatusOr<std::unique_ptr<sql::Database>> OpenDatabase(const StorageOptions& options) {
  std::string_view url = options.database;
  if (url.starts_with("postgresql://") || url.starts_with("postgres://")) {
    return sql::OpenPostgres(options.database, options.connections, options.clock);
  }
  if (!absl::ConsumePrefix(&url, "sqlite://") && absl::StrContains(url, "://")) {
    // Only the scheme is repeated: the rest may hold a password.
    return absl::InvalidArgumentError(
        absl::StrCat("'", url.substr(0, url.find(':')),
                     "' databases are not supported; give postgresql://... or sqlite://PATH"));
  }
  if (url.empty()) return absl::InvalidArgumentError("the database needs a file: sqlite://PATH");
  // An absolute path is never one of the names, such as `:memory:`, that SQLite keeps off the disk.
  return sql::OpenSqlite(std::filesystem::absolute(url), options.clock);
}

absl::StatusOr<Storage> OpenStorage(const StorageOptions& options) {
  ASSIGN_OR_RETURN(auto database, OpenDatabase(options));
  RETURN_IF_ERROR(sql::Migrate(*database, kMigrations));
  ASSIGN_OR_RETURN(ObjectStore store, ObjectStore::Open(options.store));
  return Storage{.database = std::move(database), .store = std::move(store)};
}

}  // namespace tabgen
