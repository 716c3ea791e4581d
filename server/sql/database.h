// The little that the server needs from an SQL database.
//
// Statements keep to what SQLite and PostgreSQL both accept: parameters `$1`, `$2` and so on, the
// types BIGINT, TEXT and BYTEA, and no NULL. Times are microseconds since the Unix epoch.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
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

// Serialisable: it behaves as if no other transaction ran at the same time.
class Transaction {
 public:
  virtual ~Transaction() = default;

  // Runs one statement. `statement` comes from the source code, never from a caller.
  virtual absl::StatusOr<std::vector<Row>> Query(std::string_view statement,
                                                 Parameters parameters) = 0;

  absl::Status Execute(std::string_view statement, Parameters parameters = {}) {
    return Query(statement, parameters).status();
  }

  // The database's clock when the transaction began.
  virtual absl::Time now() const = 0;

  // Both take effect only if the transaction commits, and after it has.
  virtual void Notify(std::string topic) = 0;
  virtual void AfterCommit(std::function<void()> action) = 0;
};

// Thread-safe. A transaction's body returns a Status or a StatusOr, and an error rolls it back. A
// body must not begin another transaction, or wait for the network.
class Database {
 public:
  enum class Access { kRead, kWrite, kWriteUnsynced };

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

  // Faster, for changes that do no harm if a power cut undoes them.
  template <typename Body>
  auto WriteUnsynced(const Body& body) {
    return Run(Access::kWriteUnsynced, body);
  }

  Changes& changes() { return changes_; }

 private:
  virtual absl::Status Transact(Access access,
                                absl::FunctionRef<absl::Status(Transaction&)> body) = 0;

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

  Changes changes_;
};

}  // namespace tabgen::sql
