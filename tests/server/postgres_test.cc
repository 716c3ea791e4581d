// What only a shared database has to do.
#include "tests/services/postgres.h"

#include "absl/strings/str_replace.h"

#include "server/sql/postgres_database.h"
#include "tests/status_testing.h"

namespace tabgen {
namespace {

using enum absl::StatusCode;

absl::Status Ping(sql::Database& database) {
  return database.Write([](sql::Transaction& txn) { return txn.Execute("SELECT 1"); });
}

TEST(PostgresTest, AnOutageIsUnavailableAndThenOver) {
  const TempFolder folder;
  Postgres postgres(folder.path());
  const auto database = sql::OpenPostgres(postgres.NewUrl(), 3);
  ASSERT_OK(Ping(*database));
  postgres.Crash();
  EXPECT_THAT(Ping(*database), FailsWith(kUnavailable, "database"));
  postgres.Start();
  EXPECT_OK(Ping(*database));

  // An outage between two transactions goes unnoticed.
  postgres.Crash();
  postgres.Start();
  EXPECT_OK(Ping(*database));
}

TEST(PostgresTest, NoErrorRepeatsThePassword) {
  const TempFolder folder;
  Postgres postgres(folder.path());
  const std::string url = postgres.NewUrl();
  for (const auto& [password, text] : std::map<std::string, std::string>{
           {"wrong-secret", "authentication failed"}, {"%zz-secret", "malformed"}}) {
    const absl::Status status =
        Ping(*sql::OpenPostgres(absl::StrReplaceAll(url, {{"secret", password}}), 3));
    EXPECT_THAT(status.message(), testing::HasSubstr(text));
    EXPECT_THAT(status.message(), testing::Not(testing::HasSubstr("secret")));
  }
}

TEST(PostgresTest, AChangeWakesTheWaitersOfAnotherServer) {
  const TempFolder folder;
  Postgres postgres(folder.path());
  const std::string url = postgres.NewUrl();
  const auto writer = sql::OpenPostgres(url, 3);
  const auto listener = sql::OpenPostgres(url, 3);
  sql::Changes::Subscription changes(listener->changes(), "topic");
  // Only a notification ends a wait early. Those before the listener has connected are lost.
  Await(
      [&] {
        EXPECT_OK(writer->Write([](sql::Transaction& txn) {
          txn.Notify("topic");
          return absl::OkStatus();
        }));
        const absl::Time start = absl::Now();
        EXPECT_OK(changes.Wait(absl::Seconds(1)));
        return absl::Now() - start < absl::Milliseconds(900);
      },
      "a notification");
}

}  // namespace
}  // namespace tabgen
