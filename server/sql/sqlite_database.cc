#include "server/sql/sqlite_database.h"

#include <fcntl.h>
#include <unistd.h>

#include <utility>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "absl/time/clock.h"

#include "core/status_macros.h"
#include "server/sql/sqlite_connection.h"

namespace tabgen::sql {
namespace {

struct SharedConnection {
  absl::Mutex mutex;
  SqliteConnection connection;
};

class SqliteTransaction final : public Transaction {
 public:
  explicit SqliteTransaction(SharedConnection& shared)
      : lock_(shared.mutex), connection_(shared.connection) {}

  ~SqliteTransaction() override {
    if (!committed_) connection_.Query("ROLLBACK").IgnoreError();
  }

  absl::Status Begin(Database::Access access) {
    using enum Database::Access;
    now_ = absl::Now();
    if (access == kRead) return Execute("BEGIN");
    RETURN_IF_ERROR(
        Execute(access == kWrite ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL"));
    return Execute("BEGIN IMMEDIATE");
  }

  absl::StatusOr<std::vector<Row>> Query(std::string_view statement,
                                         Parameters parameters) override {
    return connection_.Query(statement, parameters);
  }

  std::string Locking(std::string_view select, IfLocked /*if_locked*/) const override {
    return std::string(select);
  }

  absl::Status Lock(const std::string& /*name*/) override { return absl::OkStatus(); }

 private:
  absl::Status Commit() override {
    RETURN_IF_ERROR(Execute("COMMIT"));
    committed_ = true;
    return absl::OkStatus();
  }

  const absl::MutexLock lock_;
  SqliteConnection& connection_;
  bool committed_ = false;
};

class SqliteDatabase final : public Database {
 public:
  SqliteDatabase(SqliteConnection reader, SqliteConnection writer, Clock clock)
      : Database(std::move(clock)),
        reader_{.connection = std::move(reader)},
        writer_{.connection = std::move(writer)} {}

 private:
  absl::StatusOr<std::unique_ptr<Transaction>> Begin(Access access) override {
    auto txn = std::make_unique<SqliteTransaction>(access == Access::kRead ? reader_ : writer_);
    RETURN_IF_ERROR(txn->Begin(access));
    return txn;
  }

  SharedConnection reader_;
  SharedConnection writer_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Database>> OpenSqlite(const std::string& path, Clock clock) {
  // SQLite would let everyone read a new file. Its log files copy this one's permissions.
  if (const int file = open(path.c_str(), O_CREAT | O_EXCL | O_CLOEXEC, 0600); file >= 0) {
    close(file);
  }
  ASSIGN_OR_RETURN(SqliteConnection writer, SqliteConnection::Open(path));
  RETURN_IF_ERROR(writer.Query("PRAGMA journal_mode = WAL").status());
  ASSIGN_OR_RETURN(SqliteConnection reader, SqliteConnection::Open(path));
  RETURN_IF_ERROR(reader.Query("PRAGMA query_only = ON").status());
  return std::make_unique<SqliteDatabase>(std::move(reader), std::move(writer), std::move(clock));
}

}  // namespace tabgen::sql
