// What datasets, models and jobs have in common: they are found by name and listed in pages.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

#include "core/status_macros.h"
#include "server/catalog/names.h"
#include "server/sql/database.h"

namespace tabgen {

// Where a page ends early, to stay inside the 4 MiB that a gRPC client accepts by default.
inline constexpr size_t kMaxResponseBytes = 3 << 20;

inline constexpr int64_t kMaxSampleRows = 10'000'000'000;

// Whoever creates or deletes a tenant's resource takes this lock, and before any other.
inline absl::Status LockTenant(sql::Transaction& txn, const std::string& tenant) {
  return txn.Lock("tenants/" + tenant);
}

struct PageRequest {
  std::string tenant;
  int size = 0;
  std::string token;
};

template <typename Item>
struct Page {
  std::vector<Item> items;
  // Empty on the last page.
  std::string next_token;
};

// The error for a page token that this server did not hand out, or a negative page size.
absl::Status InvalidPageError();

// A table of resources, whose name is also the first part of their names.
class ResourceTable {
 public:
  constexpr explicit ResourceTable(std::string_view name) : name_(name) {}

  std::string NewName() const { return RandomName(name_); }
  absl::Status Check(std::string_view name) const { return CheckName(name_, name); }

  absl::Status NotFound(const std::string& name) const;

  absl::Status Delete(sql::Transaction& txn, const Ref& ref) const;

 protected:
  // In the rows that these return, the body is the first column.
  absl::StatusOr<sql::Row> GetRow(sql::Transaction& txn, const Ref& ref) const;
  absl::StatusOr<Page<sql::Row>> ListRows(sql::Transaction& txn, const PageRequest& request) const;
  absl::Status InsertRow(sql::Transaction& txn, const Ref& ref, std::string body) const;

 private:
  std::string_view name_;
};

template <typename Resource>
class Collection : public ResourceTable {
 public:
  using ResourceTable::ResourceTable;

  // INVALID_ARGUMENT for a malformed name, and NOT_FOUND for an unknown one.
  absl::StatusOr<Resource> Get(sql::Transaction& txn, const Ref& ref) const {
    ASSIGN_OR_RETURN(const sql::Row row, GetRow(txn, ref));
    return row.Parse<Resource>(0);
  }

  absl::StatusOr<Resource> Get(sql::Database& database, const Ref& ref) const {
    return database.Read([&](sql::Transaction& txn) { return Get(txn, ref); });
  }

  // Newest first. Resources that come or go between two pages never shift the others.
  absl::StatusOr<Page<Resource>> List(sql::Database& database, const PageRequest& request) const {
    ASSIGN_OR_RETURN(const Page<sql::Row> rows,
                     database.Read([&](sql::Transaction& txn) { return ListRows(txn, request); }));
    Page<Resource> page = {.next_token = rows.next_token};
    for (const sql::Row& row : rows.items) {
      ASSIGN_OR_RETURN(page.items.emplace_back(), row.Parse<Resource>(0));
    }
    return page;
  }

  absl::Status Insert(sql::Transaction& txn, const std::string& tenant,
                      const Resource& resource) const {
    return InsertRow(txn, {tenant, resource.name()}, resource.SerializeAsString());
  }
};

namespace v1 {
class Dataset;
class Job;
class Model;
}  // namespace v1

inline constexpr Collection<v1::Dataset> kDatasets("datasets");
inline constexpr Collection<v1::Job> kJobs("jobs");
inline constexpr Collection<v1::Model> kModels("models");

}  // namespace tabgen
