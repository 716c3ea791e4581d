#include "server/catalog/storage.h"

#include <filesystem>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

#include "core/status_macros.h"
#include "server/catalog/schema.h"
#include "server/sql/migrate.h"

namespace tabgen {
namespace {

absl::StatusOr<std::unique_ptr<sql::Database>> OpenDatabase(std::string_view url,
                                                            sql::Clock clock) {
  if (!absl::ConsumePrefix(&url, "sqlite://") && absl::StrContains(url, "://")) {
    // Only the scheme is repeated: the rest may hold a password.
    return absl::InvalidArgumentError(absl::StrCat(
        "'", url.substr(0, url.find(':')), "' databases are not supported; give sqlite://PATH"));
  }
  if (url.empty()) return absl::InvalidArgumentError("the database needs a file: sqlite://PATH");
  // An absolute path is never one of the names, such as `:memory:`, that SQLite keeps off the disk.
  return sql::OpenSqlite(std::filesystem::absolute(url), std::move(clock));
}

}  // namespace

absl::StatusOr<Storage> OpenStorage(const std::string& database_url, const std::string& store_url,
                                    sql::Clock clock) {
  ASSIGN_OR_RETURN(auto database, OpenDatabase(database_url, std::move(clock)));
  RETURN_IF_ERROR(sql::Migrate(*database, kMigrations));
  ASSIGN_OR_RETURN(ObjectStore store, ObjectStore::Open(store_url));
  return Storage{.database = std::move(database), .store = std::move(store)};
}

}  // namespace tabgen
