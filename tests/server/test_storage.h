// Where the server's tests keep their state. They are the conformance suite: they run once on
// SQLite and a folder, and once, with TABGEN_TEST_STORAGE=shared, on PostgreSQL and S3.
#pragma once

#include <string>

#include "server/catalog/storage.h"
#include "tests/temp_folder.h"

namespace tabgen {

// An empty database and an empty store.
StorageOptions NewStorage(const TempFolder& folder);

// An empty folder in the bucket `tabgen`, whichever storage is under test.
struct BucketFolder {
  // As an operator writes it, with the server's address.
  std::string Url(const std::string& subfolder) const;
  // As a caller writes it.
  std::string Address(const std::string& key) const { return "s3://tabgen/" + prefix + "/" + key; }

  std::string prefix;
};
BucketFolder NewBucketFolder();

}  // namespace tabgen
