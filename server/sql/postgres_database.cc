#include "server/sql/postgres_database.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/synchronization/mutex.h"

#include "core/status_macros.h"
#include "server/sql/postgres_connection.h"
#include "server/sql/postgres_relay.h"

namespace tabgen::sql {
namespace {

// Null until it is first needed, and after it has broken.
using Connection = std::unique_ptr<PostgresConnection>;

class Pool {
 public:
  explicit Pool(int size) : free_(size) {}

  Connection Take() {
    const auto any = [this] { return !free_.empty(); };
    const absl::MutexLock lock(mutex_, absl::Condition(&any));
    Connection connection = std::move(free_.back());
    free_.pop_back();
    return connection;
  }

  void Return(Connection connection) {
    const absl::MutexLock lock(mutex_);
    free_.push_back(std::move(connection));
  }

 private:
  absl::Mutex mutex_;
  std::vector<Connection> free_;
};

class PostgresTransaction final : public Transaction {
 public:
  PostgresTransaction(Pool& pool, Database::Access access)
      : pool_(pool), access_(access), connection_(pool.Take()) {}

  ~PostgresTransaction() override {
    if (connection_ != nullptr && !connection_->IsIdle() &&
        !connection_->RunScript("ROLLBACK").ok()) {
      connection_ = nullptr;
    }
    pool_.Return(std::move(connection_));
  }

  absl::Status Begin(const std::string& url) {
    // A connection that the database has closed since its last use shows it only now.
    if (connection_ != nullptr && BeginOnConnection().ok()) return absl::OkStatus();
    connection_ = nullptr;
    ASSIGN_OR_RETURN(connection_, PostgresConnection::Open(url));
    return BeginOnConnection();
  }

  absl::StatusOr<std::vector<Row>> Query(std::string_view statement,
                                         Parameters parameters) override {
    return connection_->Query(statement, parameters);
  }

  std::string Locking(std::string_view select, IfLocked if_locked) const override {
    if (access_ == Database::Access::kRead) return std::string(select);
    return absl::StrCat(select, " FOR UPDATE", if_locked == kSkip ? " SKIP LOCKED" : "");
  }

  absl::Status Lock(const std::string& name) override {
    return Execute("SELECT pg_advisory_xact_lock(hashtextextended($1, 0))", {"tabgen/" + name});
  }

 private:
  absl::Status BeginOnConnection() {
    using enum Database::Access;
    const std::string script =
        absl::StrCat("BEGIN ISOLATION LEVEL ",
                     access_ == kRead ? "REPEATABLE READ, READ ONLY;" : "READ COMMITTED;",
                     access_ == kWriteUnsynced ? " SET LOCAL synchronous_commit = off;" : "",
                     " SELECT CAST(EXTRACT(epoch FROM now()) * 1000000 AS BIGINT)");
    ASSIGN_OR_RETURN(const auto rows, connection_->RunScript(script));
    now_ = rows.front().Time(0);
    return absl::OkStatus();
  }

  absl::Status Commit() override { return connection_->RunScript("COMMIT").status(); }

  Pool& pool_;
  const Database::Access access_;
  Connection connection_;
};

class PostgresDatabase final : public Database {
 public:
  PostgresDatabase(const std::string& url, int readers, int writers, Clock clock)
      : Database(std::move(clock)),
        url_(url),
        readers_(readers),
        writers_(writers),
        relay_(url, changes()) {}

 private:
  absl::StatusOr<std::unique_ptr<Transaction>> Begin(Access access) override {
    auto txn = std::make_unique<PostgresTransaction>(access == Access::kRead ? readers_ : writers_,
                                                     access);
    RETURN_IF_ERROR(txn->Begin(url_));
    return txn;
  }

  void Relay(const std::string& topic) override { relay_.Send(topic); }

  const std::string url_;
  Pool readers_;
  Pool writers_;
  PostgresRelay relay_;
};

}  // namespace

std::unique_ptr<Database> OpenPostgres(const std::string& url, int connections, Clock clock) {
  // The relay has one. Writers hold theirs longer, while they wait for locks and for the disk.
  const int readers = std::max(1, connections / 3);
  return std::make_unique<PostgresDatabase>(url, readers, connections - readers - 1,
                                            std::move(clock));
}

}  // namespace tabgen::sql
