// One connection to a PostgreSQL server.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"

#include "server/sql/database.h"

struct pg_conn;

namespace tabgen::sql {

// Prepares each statement once. Errors never repeat the URL's password. Not thread-safe.
class PostgresConnection {
 public:
  static absl::StatusOr<std::unique_ptr<PostgresConnection>> Open(const std::string& url);

  explicit PostgresConnection(pg_conn* connection);

  absl::StatusOr<std::vector<Row>> Query(std::string_view statement, Parameters parameters);

  // Runs statements that `;` separates in one round trip, and returns the last one's rows.
  absl::StatusOr<std::vector<Row>> RunScript(const std::string& script);

  // The payloads that other connections have sent since the last call. It does not wait.
  absl::StatusOr<std::vector<std::string>> TakeNotifications();

  // Becomes readable when a notification arrives.
  int socket() const;

  // Whether it still works, as far as is known, and is in no transaction.
  bool IsIdle() const;

 private:
  absl::StatusOr<std::string> Prepare(std::string_view statement, Parameters parameters);

  std::unique_ptr<pg_conn, void (*)(pg_conn*)> connection_;
  // The server's names for the statements.
  absl::flat_hash_map<std::string, std::string> prepared_;
};

}  // namespace tabgen::sql
