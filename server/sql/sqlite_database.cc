#include "server/sql/sqlite_database.h"

#include <fcntl.h>
#include <unistd.h>

#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/synchronization/mutex.h"

#include "core/status_macros.h"
#include "server/sql/sqlite_connection.h"

namespace tabgen::sql {
namespace {

using Actions = std::vector<std::function<void()>>;

class SqliteTransaction final : public Transaction {
 public:
  SqliteTransaction(SqliteConnection& connection, absl::Time now, Changes& changes,
                    Actions& after_commit)
      : connection_(connection), now_(now), changes_(changes), after_commit_(after_commit) {}

  absl::StatusOr<std::vector<Row>> Query(std::string_view statement,
                                         Parameters parameters) override {
    return connection_.Query(statement, parameters);
  }

  absl::Time now() const override { return now_; }

  void Notify(std::string topic) override {
    AfterCommit([&changes = changes_, topic = std::move(topic)] { changes.Notify(topic); });
  }

  void AfterCommit(std::function<void()> action) override {
    after_commit_.push_back(std::move(action));
  }

 private:
  SqliteConnection& connection_;
  absl::Time now_;
  Changes& changes_;
  Actions& after_commit_;
};

class SqliteDatabase final : public Database {
 public:
  SqliteDatabase(SqliteConnection reader, SqliteConnection writer, Clock clock)
      : reader_{.connection = std::move(reader)},
        writer_{.connection = std::move(writer)},
        clock_(std::move(clock)) {}

 private:
  struct SharedConnection {
    absl::Mutex mutex;
    SqliteConnection connection ABSL_GUARDED_BY(mutex);
  };

  static absl::Status Begin(SqliteConnection& connection, Access access) {
    if (access == Access::kRead) return connection.Query("BEGIN").status();
    RETURN_IF_ERROR(connection
                        .Query(access == Access::kWrite ? "PRAGMA synchronous = FULL"
                                                        : "PRAGMA synchronous = NORMAL")
                        .status());
    return connection.Query("BEGIN IMMEDIATE").status();
  }

  absl::Status Transact(Access access,
                        absl::FunctionRef<absl::Status(Transaction&)> body) override {
    Actions after_commit;
    {
      SharedConnection& shared = access == Access::kRead ? reader_ : writer_;
      const absl::MutexLock lock(shared.mutex);
      SqliteConnection& connection = shared.connection;
      RETURN_IF_ERROR(Begin(connection, access));
      absl::Cleanup rollback = [&connection] { connection.Query("ROLLBACK").IgnoreError(); };
      SqliteTransaction txn(connection, clock_(), changes(), after_commit);
      RETURN_IF_ERROR(body(txn));
      RETURN_IF_ERROR(connection.Query("COMMIT").status());
      std::move(rollback).Cancel();
    }
    for (const auto& action : after_commit) action();
    return absl::OkStatus();
  }

  SharedConnection reader_;
  SharedConnection writer_;
  Clock clock_;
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
