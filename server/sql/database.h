// The little that the server needs from an SQL database.
//
// Statements keep to what SQLite and PostgreSQL both accept: parameters `$1`, `$2` and so on, the
// types BIGINT, TEXT and BYTEA, and no NULL. Times are microseconds since the Unix epoch.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"

#include "server/sql/changes.h"

namespace tabgen::sql {

struct Bytes {
  std::string data;
};

using Value = std::variant<int64_t, std::string, Bytes>;
using Parameters = std::initializer_list<Value>;

// Takes the place of the database's own clock, unless it is empty.
using Clock = std::function<absl::Time()>;

inline int64_t Micros(absl::Time time) { return absl::ToUnixMicros(time); }

struct Row {
  int64_t Int(int column) const { return std::get<int64_t>(values[column]); }
  absl::Time Time(int column) const { return absl::FromUnixMicros(Int(column)); }
  const std::string& Text(int column) const { return std::get<std::string>(values[column]); }

  // Parses a column that holds a serialised Protobuf message.
  template <typename Message>
  absl::StatusOr<Message> Parse(int column) const {
    Message message;
    if (message.ParseFromString(std::get<Bytes>(values[column]).data)) return message;
    return absl::DataLossError("a record in the database is damaged; restore it from a backup");
  }

  std::vector<Value> values;
};

// One that reads sees a single moment. Those that write may run side by side, and each statement
// sees what has been committed by then, so they must lock what they rely on. Locks last until the
// transaction ends. SQLite runs one writer at a time, and needs none.
class Transaction {
 public:
  // What to do about a row that another transaction has locked.
  enum class IfLocked { kWait, kSkip };

  // Rolls back whatever is not committed.
  virtual ~Transaction() = default;

  // Runs one statement. `statement` comes from the source code, never from a caller.
  virtual absl::StatusOr<std::vector<Row>> Query(std::string_view statement,
                                                 Parameters parameters) = 0;

  absl::Status Execute(std::string_view statement, Parameters parameters = {}) {
    return Query(statement, parameters).status();
  }

  // Runs a statement whose result is one number.
  absl::StatusOr<int64_t> QueryNumber(std::string_view statement, Parameters parameters = {});

  // Makes a SELECT lock the rows that it returns, if this transaction writes.
  virtual std::string Locking(std::string_view select, IfLocked if_locked) const = 0;

  // Waits until no other transaction holds the lock of this name.
  virtual absl::Status Lock(const std::string& name) = 0;

  // The database's clock when the transaction began.
  absl::Time now() const { return now_; }

  // Both take effect only if the transaction commits, and after it has. A topic has no spaces.
  void Notify(std::string topic) { topics_.insert(std::move(topic)); }
  void AfterCommit(std::function<void()> action) { actions_.push_back(std::move(action)); }

 protected:
  absl::Time now_;

 private:
  friend class Database;

  virtual absl::Status Commit() = 0;

  std::set<std::string> topics_;
  std::vector<std::function<void()>> actions_;
};

// Thread-safe. A transaction's body returns a Status or a StatusOr, and an error rolls it back. A
// body must not begin another transaction, or wait for anything but the database. After
// UNAVAILABLE, it is not known whether the transaction committed.
class Database {
 public:
  enum class Access { kRead, kWrite, kWriteUnsynced };

  explicit Database(Clock clock) : clock_(std::move(clock)) {}
  virtual ~Database() = default;

  template <typename Body>
  auto Read(const Body& body) {
    return Run(Access::kRead, body);
  }

  // On the disk when it returns.
  template <typename Body>
  auto Write(const Body& body) {
    return Run(Access::kWrite, body);
  }

  // Faster, for changes that do no harm if a crash undoes them.
  template <typename Body>
  auto WriteUnsynced(const Body& body) {
    return Run(Access::kWriteUnsynced, body);
  }

  Changes& changes() { return changes_; }

 private:
  virtual absl::StatusOr<std::unique_ptr<Transaction>> Begin(Access access) = 0;
  // Passes a notification on to the other servers.
  virtual void Relay(const std::string& /*topic*/) {}

  absl::Status Transact(Access access, absl::FunctionRef<absl::Status(Transaction&)> body);

  template <typename Body, typename Result = std::invoke_result_t<Body, Transaction&>>
  Result Run(Access access, const Body& body) {
    if constexpr (std::is_same_v<Result, absl::Status>) {
      return Transact(access, body);
    } else {
      Result result;
      absl::Status status = Transact(access, [&](Transaction& txn) {
        result = body(txn);
        return result.status();
      });
      if (!status.ok()) return status;
      return result;
    }
  }

  Clock clock_;
  Changes changes_;
};

using enum Transaction::IfLocked;

}  // namespace tabgen::sql
