// The SQL database and the object store.
#include "server/catalog/storage.h"

#include <array>
#include <filesystem>

#include "server/catalog/objects.h"
#include "server/sql/migrate.h"
#include "server/sql/sqlite_database.h"
#include "tests/status_testing.h"
#include "tests/temp_folder.h"

namespace tabgen {
namespace {

using enum absl::StatusCode;

class DatabaseTest : public testing::Test {
 protected:
  static constexpr std::array<std::string_view, 2> kScripts = {
      "CREATE TABLE t (n BIGINT, s TEXT, b BYTEA); CREATE INDEX i ON t (n);",
      "INSERT INTO t VALUES (0, '', '')"};

  void SetUp() override { ASSERT_OK(sql::Migrate(*database_, std::span(kScripts).first(1))); }

  std::vector<sql::Row> Rows() {
    return database_->Read([](sql::Transaction& txn) { return txn.Query("SELECT * FROM t", {}); })
        .value();
  }

  TempFolder folder_;
  std::unique_ptr<sql::Database> database_ = sql::OpenSqlite(folder_.path() / "db").value();
};

TEST_F(DatabaseTest, ParametersStayData) {
  const std::string text = "'); DROP TABLE t; --";
  const std::string bytes("\0\xff", 2);
  ASSERT_OK(database_->Write([&](sql::Transaction& txn) {
    return txn.Execute("INSERT INTO t VALUES ($3, $1, $2)", {text, sql::Bytes{bytes}, INT64_MAX});
  }));
  const sql::Row row = Rows().at(0);
  EXPECT_EQ(row.Int(0), INT64_MAX);
  EXPECT_EQ(row.Text(1), text);
  EXPECT_EQ(std::get<sql::Bytes>(row.values[2]).data, bytes);
}

TEST_F(DatabaseTest, AnErrorOrAnExceptionUndoesTheTransaction) {
  bool committed = false;
  const auto insert = [&](sql::Transaction& txn) {
    txn.AfterCommit([&] { committed = true; });
    return txn.Execute(kScripts[1]);
  };
  EXPECT_THAT(database_->Write([&](sql::Transaction& txn) {
    RETURN_IF_ERROR(insert(txn));
    return absl::AbortedError("no");
  }),
              FailsWith(kAborted, "no"));
  const auto throwing = [&](sql::Transaction& txn) -> absl::Status {
    RETURN_IF_ERROR(insert(txn));
    throw std::runtime_error("no");
  };
  EXPECT_THROW(database_->Write(throwing).IgnoreError(), std::runtime_error);
  EXPECT_THAT(database_->Read(insert), FailsWith(kInternal, "readonly"));
  EXPECT_FALSE(committed);
  ASSERT_OK(database_->Write(insert));
  EXPECT_TRUE(committed);
  EXPECT_EQ(Rows().size(), 1);
}

TEST_F(DatabaseTest, AWriteIsSyncedAlsoAfterOneThatWasNot) {
  const auto level = [](sql::Transaction& txn) { return txn.Query("PRAGMA synchronous", {}); };
  for (int i = 0; i < 3; ++i) {
    EXPECT_EQ(database_->WriteUnsynced(level)->at(0).Int(0), 1);
    EXPECT_EQ(database_->Write(level)->at(0).Int(0), 2);
  }
}

TEST_F(DatabaseTest, MigrationsRunOnceAndANewerSchemaIsRefused) {
  ASSERT_OK(sql::Migrate(*database_, kScripts));
  ASSERT_OK(sql::Migrate(*database_, kScripts));
  EXPECT_EQ(Rows().size(), 1);
  EXPECT_THAT(sql::Migrate(*database_, std::span(kScripts).first(1)),
              FailsWith(kFailedPrecondition, "newer tabgen-server"));
}

TEST(StorageTest, OtherBackEndsAreRefusedByName) {
  const TempFolder folder;
  const std::string path = folder.path();
  const absl::Status status = OpenStorage({"mysql://me:secret@host/db", path}).status();
  EXPECT_THAT(status, FailsWith(kInvalidArgument, "'mysql' databases"));
  EXPECT_THAT(status.message(), testing::Not(testing::HasSubstr("secret")));
  EXPECT_THAT(OpenStorage({path + "/db", "ftp://bucket"}),
              FailsWith(kInvalidArgument, "'ftp' stores"));
  EXPECT_OK(OpenStorage({"sqlite://" + path + "/db", "file://" + path + "/a%20b"}));
  EXPECT_TRUE(std::filesystem::is_directory(folder.path() / "a b"));
}

class ObjectStoreTest : public testing::Test {
 protected:
  TempFolder folder_;
  ObjectStore store_ = ObjectStore::Open(folder_.path()).value();
};

TEST_F(ObjectStoreTest, AnObjectAppearsWholeWhenPublishedAndGoesWhenDeleted) {
  const std::string half(1'500'000, 'x');
  const Part part = {.key = "a/b/c",
                     .crc32c = static_cast<uint32_t>(absl::ComputeCrc32c(half + half))};
  ASSERT_OK_AND_ASSIGN(const auto writer, store_.Create(part.key));
  ASSERT_OK(writer->Append(half));
  ASSERT_OK(writer->Append(half));
  EXPECT_THAT(ReadPart(store_, part), FailsWith(kNotFound, part.key));
  ASSERT_OK(writer->Publish());
  EXPECT_TRUE(ReadPart(store_, part).value() == half + half);
  ASSERT_OK(store_.Delete(part.key));
  ASSERT_OK(store_.Delete(part.key));
  EXPECT_THAT(ReadPart(store_, part), FailsWith(kNotFound, part.key));
}

TEST_F(ObjectStoreTest, AnUnpublishedObjectLeavesNothing) {
  ASSERT_OK(store_.Create("a").value()->Append("bytes"));
  EXPECT_TRUE(std::filesystem::is_empty(folder_.path()));
}

TEST_F(ObjectStoreTest, AKeyCannotLeaveTheStore) {
  for (const char* key : {"../a", "/a", "a//b", "a/", ""}) {
    EXPECT_THAT(store_.Create(key), FailsWith(kInvalidArgument, "not an object key")) << key;
  }
}

}  // namespace
}  // namespace tabgen
