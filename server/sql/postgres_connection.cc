#include "server/sql/postgres_connection.h"

#include <endian.h>

#include <array>
#include <libpq-fe.h>
#include <utility>

#include "absl/strings/str_cat.h"

#include "core/status_macros.h"

namespace tabgen::sql {
namespace {

// From PostgreSQL's catalogue of types.
constexpr Oid kBytea = 17;
constexpr Oid kBigint = 20;
constexpr Oid kInteger = 23;
constexpr Oid kText = 25;
constexpr int kBinaryFormat = 1;

// A server that is paused inside a transaction must not keep its locks. And every statement has an
// index, which a plan that was made while a table was empty would pass over.
constexpr const char* kSessionSettings =
    "SET idle_in_transaction_session_timeout = '5s'; SET lock_timeout = '10s';"
    " SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off";

absl::StatusCode CodeOf(std::string_view sql_state) {
  using enum absl::StatusCode;
  if (sql_state == "53100" || sql_state == "53200") return kResourceExhausted;  // Disk, memory.
  if (sql_state == "XX001" || sql_state == "XX002") return kDataLoss;
  // Lost connections, deadlocks, full pools, lock timeouts, shutdowns and I/O errors all pass.
  for (const std::string_view passing : {"08", "25P03", "40", "53", "55P03", "57", "58"}) {
    if (sql_state.starts_with(passing)) return kUnavailable;
  }
  return sql_state.empty() ? kUnavailable : kInternal;
}

absl::Status Error(absl::StatusCode code, std::string_view message) {
  return absl::Status(code, absl::StrCat("database: ", message.substr(0, message.find('\n'))));
}

Value ReadValue(const PGresult* result, int row, int column) {
  std::string bytes(PQgetvalue(result, row, column), PQgetlength(result, row, column));
  const Oid type = PQftype(result, column);
  if (type == kBytea) return Bytes{std::move(bytes)};
  if (type != kBigint && type != kInteger) return bytes;
  if (PQfformat(result, column) != kBinaryFormat) return int64_t{std::stoll(bytes)};
  uint64_t number = 0;
  for (const unsigned char byte : bytes) number = number << 8U | byte;
  return type == kBigint ? static_cast<int64_t>(number) : static_cast<int32_t>(number);
}

// Takes over `answer`.
absl::StatusOr<std::vector<Row>> ReadRows(const PGconn* connection, PGresult* answer) {
  const std::unique_ptr<PGresult, void (*)(PGresult*)> result(answer, PQclear);
  if (PQresultStatus(answer) != PGRES_TUPLES_OK && PQresultStatus(answer) != PGRES_COMMAND_OK) {
    const char* state = PQresultErrorField(answer, PG_DIAG_SQLSTATE);
    // An error's other fields can quote the values of a row.
    const char* message = PQresultErrorField(answer, PG_DIAG_MESSAGE_PRIMARY);
    return Error(CodeOf(state == nullptr ? "" : state),
                 message == nullptr ? PQerrorMessage(connection) : message);
  }
  std::vector<Row> rows(PQntuples(answer));
  for (int row = 0; row < PQntuples(answer); ++row) {
    for (int column = 0; column < PQnfields(answer); ++column) {
      rows[row].values.push_back(ReadValue(answer, row, column));
    }
  }
  return rows;
}

}  // namespace

PostgresConnection::PostgresConnection(pg_conn* connection) : connection_(connection, PQfinish) {}

absl::StatusOr<std::unique_ptr<PostgresConnection>> PostgresConnection::Open(
    const std::string& url) {
  // libpq's own message would quote the URL.
  PQconninfoOption* parsed = PQconninfoParse(url.c_str(), nullptr);
  if (parsed == nullptr) {
    return absl::InvalidArgumentError(
        "the database's URL is malformed; write postgresql://USER:PASSWORD@HOST:PORT/NAME, with "
        "special characters percent-encoded");
  }
  PQconninfoFree(parsed);
  // The URL comes last, so it can override the others. They find a vanished host in seconds.
  constexpr std::array<const char*, 8> kKeys = {
      "application_name", "target_session_attrs", "connect_timeout", "tcp_user_timeout",
      "keepalives_idle",  "keepalives_interval",  "dbname"};
  const std::array<const char*, 8> values = {"tabgen", "read-write", "5",        "10000",
                                             "5",      "1",          url.c_str()};
  PGconn* handle = PQconnectdbParams(kKeys.data(), values.data(), /*expand_dbname=*/1);
  auto connection = std::make_unique<PostgresConnection>(handle);
  if (PQstatus(handle) != CONNECTION_OK) {
    return Error(absl::StatusCode::kUnavailable, PQerrorMessage(handle));
  }
  PQsetNoticeProcessor(handle, [](void* /*argument*/, const char* /*notice*/) {}, nullptr);
  RETURN_IF_ERROR(connection->RunScript(kSessionSettings).status());
  return connection;
}

absl::StatusOr<std::vector<Row>> PostgresConnection::Query(std::string_view statement,
                                                           Parameters parameters) {
  ASSIGN_OR_RETURN(const std::string name, Prepare(statement, parameters));
  std::vector<uint64_t> numbers(parameters.size());
  std::vector<const char*> values;
  std::vector<int> sizes;
  for (const Value& value : parameters) {
    std::string_view bytes;
    if (const auto* number = std::get_if<int64_t>(&value)) {
      const uint64_t& big_endian = numbers[values.size()] = htobe64(*number);
      bytes = {reinterpret_cast<const char*>(&big_endian), sizeof(big_endian)};
    } else {
      const auto* text = std::get_if<std::string>(&value);
      bytes = text != nullptr ? *text : std::get<Bytes>(value).data;
    }
    values.push_back(bytes.data());
    sizes.push_back(static_cast<int>(bytes.size()));
  }
  const std::vector<int> formats(values.size(), kBinaryFormat);
  return ReadRows(connection_.get(),
                  PQexecPrepared(connection_.get(), name.c_str(), static_cast<int>(values.size()),
                                 values.data(), sizes.data(), formats.data(), kBinaryFormat));
}

absl::StatusOr<std::string> PostgresConnection::Prepare(std::string_view statement,
                                                        Parameters parameters) {
  if (const auto known = prepared_.find(statement); known != prepared_.end()) return known->second;
  // In the order of Value's alternatives.
  constexpr std::array kTypes = {kBigint, kText, kBytea};
  std::vector<Oid> types;
  for (const Value& value : parameters) types.push_back(kTypes[value.index()]);
  const std::string name = absl::StrCat("s", prepared_.size());
  PGresult* answer = PQprepare(connection_.get(), name.c_str(), std::string(statement).c_str(),
                               static_cast<int>(types.size()), types.data());
  RETURN_IF_ERROR(ReadRows(connection_.get(), answer).status());
  return prepared_[statement] = name;
}

absl::StatusOr<std::vector<Row>> PostgresConnection::RunScript(const std::string& script) {
  return ReadRows(connection_.get(), PQexec(connection_.get(), script.c_str()));
}

absl::StatusOr<std::vector<std::string>> PostgresConnection::TakeNotifications() {
  if (PQconsumeInput(connection_.get()) == 0) {
    return Error(absl::StatusCode::kUnavailable, PQerrorMessage(connection_.get()));
  }
  std::vector<std::string> payloads;
  while (PGnotify* notification = PQnotifies(connection_.get())) {
    if (notification->be_pid != PQbackendPID(connection_.get())) {
      payloads.emplace_back(notification->extra);
    }
    PQfreemem(notification);
  }
  return payloads;
}

int PostgresConnection::socket() const { return PQsocket(connection_.get()); }

bool PostgresConnection::IsIdle() const {
  return PQtransactionStatus(connection_.get()) == PQTRANS_IDLE;
}

}  // namespace tabgen::sql
