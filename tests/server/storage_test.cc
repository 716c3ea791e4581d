// The SQL database and the object store.
#include "server/catalog/storage.h"

#include <array>
#include <filesystem>
#include <thread>

#include "server/catalog/objects.h"
#include "server/catalog/schema.h"
#include "server/sql/migrate.h"
#include "tests/server/test_storage.h"
#include "tests/services/s3_server.h"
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
  const StorageOptions options_ = NewStorage(folder_);
  std::unique_ptr<sql::Database> database_ = OpenDatabase(options_).value();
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
  EXPECT_THAT(database_->Read(insert), FailsWith(kInternal, "read"));
  EXPECT_FALSE(committed);
  ASSERT_OK(database_->Write(insert));
  EXPECT_TRUE(committed);
  EXPECT_EQ(Rows().size(), 1);
}

TEST_F(DatabaseTest, AWriteIsSyncedAlsoAfterOneThatWasNot) {
  const bool is_postgres = options_.database.starts_with("postgresql:");
  const auto is_synced = [&](sql::Transaction& txn) {
    return txn.QueryNumber(
        is_postgres ? "SELECT COUNT(*) WHERE current_setting('synchronous_commit') = 'on'"
                    : "SELECT synchronous = 2 FROM pragma_synchronous");
  };
  for (int i = 0; i < 3; ++i) {
    EXPECT_EQ(database_->WriteUnsynced(is_synced).value(), 0);
    EXPECT_EQ(database_->Write(is_synced).value(), 1);
  }
}

TEST_F(DatabaseTest, MigrationsRunOnceAndANewerSchemaIsRefused) {
  ASSERT_OK(sql::Migrate(*database_, kScripts));
  ASSERT_OK(sql::Migrate(*database_, kScripts));
  EXPECT_EQ(Rows().size(), 1);
  EXPECT_THAT(sql::Migrate(*database_, std::span(kScripts).first(1)),
              FailsWith(kFailedPrecondition, "newer tabgen-server"));
}

TEST_F(DatabaseTest, AMigrationThatFailsChangesNothing) {
  const std::array<std::string_view, 3> scripts = {kScripts[0], kScripts[1], "DROP TABLE none"};
  EXPECT_THAT(sql::Migrate(*database_, scripts), FailsWith(kInternal, "none"));
  EXPECT_EQ(Rows().size(), 0);
  ASSERT_OK(sql::Migrate(*database_, kScripts));
  EXPECT_EQ(Rows().size(), 1);
}

TEST_F(DatabaseTest, ServersThatStartTogetherMigrateOnce) {
  {
    std::array<std::jthread, 4> servers;
    for (std::jthread& server : servers) {
      server =
          std::jthread([&] { EXPECT_OK(sql::Migrate(*OpenDatabase(options_).value(), kScripts)); });
    }
  }
  EXPECT_EQ(Rows().size(), 1);
}

TEST(SchemaTest, EveryVersionUpgradesToTheLatest) {
  for (size_t version = 0; version <= kMigrations.size(); ++version) {
    const TempFolder folder;
    const StorageOptions options = NewStorage(folder);
    ASSERT_OK(sql::Migrate(*OpenDatabase(options).value(), std::span(kMigrations).first(version)));
    ASSERT_OK_AND_ASSIGN(Storage storage, OpenStorage(options));
    EXPECT_OK(CollectGarbage(storage));
  }
}

TEST(StorageTest, AFullDiskIsResourceExhausted) {
  const TempFolder folder;
  std::filesystem::create_symlink("/dev/full", folder.path() / "a.partial");
  EXPECT_THAT(ObjectStore::Open(folder.path()).value().Create("a").value()->Append("bytes"),
              FailsWith(kResourceExhausted, "No space"));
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
  const std::string url_ = NewStorage(folder_).store;
  ObjectStore store_ = ObjectStore::Open(url_).value();
};

TEST_F(ObjectStoreTest, AnObjectAppearsWholeWhenPublishedAndGoesWhenDeleted) {
  const std::string half(6'000'000, 'x');  // Together, over one part of an upload to S3.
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
  ASSERT_OK(store_.Create("small").value()->Append("bytes"));
  ASSERT_OK(store_.Create("large").value()->Append(std::string(12 << 20, 'x')));
  EXPECT_THAT(ListFiles(url_), testing::IsEmpty());
}

TEST_F(ObjectStoreTest, AnObjectMayBeEmptyAndDamageIsNoticed) {
  ASSERT_OK(store_.Create("empty").value()->Publish());
  EXPECT_EQ(store_.Size("empty").value(), 0);
  EXPECT_EQ(ReadPart(store_, {.key = "empty"}).value(), "");
  EXPECT_THAT(ReadPart(store_, {.key = "empty", .crc32c = 1}), FailsWith(kDataLoss, "damaged"));
}

TEST_F(ObjectStoreTest, AKeyCannotLeaveTheStore) {
  for (const char* key : {"../a", "/a", "a//b", "a/", ""}) {
    EXPECT_THAT(store_.Create(key), FailsWith(kInvalidArgument, "not an object key")) << key;
  }
}

}  // namespace
}  // namespace tabgen
