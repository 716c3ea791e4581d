#include "server/sql/migrate.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

#include "core/status_macros.h"

namespace tabgen::sql {

absl::Status Migrate(Database& database, std::span<const std::string_view> scripts) {
  return database.Write([&](Transaction& txn) -> absl::Status {
    RETURN_IF_ERROR(txn.Lock("migrations"));
    RETURN_IF_ERROR(txn.Execute("CREATE TABLE IF NOT EXISTS migrations (version BIGINT NOT NULL)"));
    ASSIGN_OR_RETURN(int64_t version,
                     txn.QueryNumber("SELECT COALESCE(MAX(version), 0) FROM migrations"));
    if (version > std::ssize(scripts)) {
      return absl::FailedPreconditionError(absl::StrCat(
          "the database has schema version ", version, ", and this server knows only up to ",
          scripts.size(), "; run a newer tabgen-server"));
    }
    for (const std::string_view script : scripts.subspan(version)) {
      for (const std::string_view statement : absl::StrSplit(script, ';', absl::SkipWhitespace())) {
        RETURN_IF_ERROR(txn.Execute(statement));
      }
      RETURN_IF_ERROR(txn.Execute("INSERT INTO migrations VALUES ($1)", {++version}));
    }
    return absl::OkStatus();
  });
}

}  // namespace tabgen::sql
