#include "tests/server/test_storage.h"

#include <cstdlib>
#include <optional>

#include "gtest/gtest.h"

#include "server/catalog/names.h"
#include "tests/services/postgres.h"
#include "tests/services/s3_server.h"

namespace tabgen {
namespace {

// Each starts when a test first needs it, and serves all the tests of the process.
class Services : public testing::Environment {
 public:
  Postgres& postgres() { return postgres_.has_value() ? *postgres_ : postgres_.emplace(folder()); }
  S3Server& s3() { return s3_.has_value() ? *s3_ : s3_.emplace(folder() / "s3"); }

  void TearDown() override {
    ObjectStore::ShutDownS3();
    postgres_.reset();
    s3_.reset();
    folder_.reset();
  }

 private:
  const std::filesystem::path& folder() {
    return (folder_.has_value() ? *folder_ : folder_.emplace()).path();
  }

  std::optional<TempFolder> folder_;
  std::optional<Postgres> postgres_;
  std::optional<S3Server> s3_;
};

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): how GoogleTest takes an environment.
Services& services = dynamic_cast<Services&>(*testing::AddGlobalTestEnvironment(new Services));

}  // namespace

StorageOptions NewStorage(const TempFolder& folder) {
  const char* choice = std::getenv("TABGEN_TEST_STORAGE");
  if (choice != nullptr && std::string_view(choice) == "shared") {
    return {.database = services.postgres().NewUrl(), .store = NewBucketFolder().Url("store")};
  }
  return {.database = folder.path() / "db", .store = folder.path() / "store"};
}

std::string BucketFolder::Url(const std::string& subfolder) const {
  return services.s3().Url(prefix + "/" + subfolder);
}

BucketFolder NewBucketFolder() { return {.prefix = RandomId()}; }

}  // namespace tabgen
