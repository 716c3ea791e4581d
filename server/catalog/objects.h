// The ledger that ties stored objects to the resources that own them.
//
// An object is written once, under a key that is never used again, and belongs to nobody until a
// transaction attaches it to an owner. Publishing, replacing and deleting are then changes to the
// ledger alone, which commit with the rest of their transaction. What has no owner is collected.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/crc/crc32c.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"

#include "server/access/tenant.h"
#include "server/catalog/names.h"
#include "server/catalog/storage.h"

namespace tabgen {

// What an object is to its owner. Each is also a folder in the store.
namespace role {
inline constexpr std::string_view kDataset = "datasets";
inline constexpr std::string_view kCheckpoint = "checkpoints";
inline constexpr std::string_view kManifest = "manifests";
inline constexpr std::string_view kWeights = "weights";
inline constexpr std::string_view kReport = "reports";
inline constexpr std::string_view kPage = "pages";
inline constexpr std::string_view kRows = "rows";
}  // namespace role

// The objects that have one role for one owner. In their order, they are its contents.
struct Slot {
  Ref owner;
  std::string_view role;
};

// An object, and where in its slot it lies: in rows for role::kRows, and in bytes for a dataset.
struct Part {
  std::string key;
  int64_t first = 0;
  int64_t count = 0;
  int64_t size_bytes = 0;
  uint32_t crc32c = 0;
};

// An object that is being written. It becomes garbage unless it is attached before it is
// destroyed, which must happen outside any transaction.
class Draft {
 public:
  // `maker` is an ID that the server picked, and goes into the key to show who wrote the object.
  static absl::StatusOr<std::unique_ptr<Draft>> Begin(Storage& storage, const std::string& tenant,
                                                      std::string_view role,
                                                      std::string_view maker);

  Draft(sql::Database& database, std::string key);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft();

  absl::Status Append(std::string_view bytes);
  int64_t size() const { return size_; }
  uint32_t crc32c() const { return static_cast<uint32_t>(crc_); }

  // Puts the bytes on the disk. Call it before the transaction that attaches them.
  absl::Status Seal() { return writer_->Publish(); }
  absl::Status Attach(sql::Transaction& txn, const Ref& owner, int64_t first, int64_t count);

 private:
  sql::Database& database_;
  std::string key_;
  std::unique_ptr<ObjectStore::Writer> writer_;
  int64_t size_ = 0;
  absl::crc32c_t crc_{0};
  bool attached_ = false;
};

// A slot's parts, in order.
absl::StatusOr<std::vector<Part>> ListParts(sql::Transaction& txn, const Slot& slot);

// The part that covers `unit`, if there is one.
absl::StatusOr<std::optional<Part>> FindPart(sql::Transaction& txn, const Slot& slot, int64_t unit);

absl::StatusOr<int64_t> CountParts(sql::Transaction& txn, const Slot& slot);

// The slot's part of that index alone, or none.
absl::StatusOr<std::vector<Part>> NthPart(sql::Transaction& txn, const Slot& slot, int64_t index);

// Both end with DATA_LOSS if the store's bytes are not those that were written.
absl::Status SendPart(const ObjectStore& store, const Part& part, ByteSink sink);
absl::StatusOr<std::string> ReadPart(const ObjectStore& store, const Part& part);

// Gives a slot's objects to another owner of the same tenant.
absl::Status MoveObjects(sql::Transaction& txn, const Slot& from, const std::string& new_owner);

// Turns a slot's objects, or all of an owner's, into garbage.
absl::Status DiscardObjects(sql::Transaction& txn, const Slot& slot);
absl::Status DiscardAllObjects(sql::Transaction& txn, const Ref& owner);

// RESOURCE_EXHAUSTED if that many more bytes would take the tenant past its quota.
absl::Status CheckRoomFor(sql::Transaction& txn, const Tenant& tenant, int64_t bytes);

// Deletes up to `most` objects from the store: garbage, and drafts that a crashed server left over
// a day ago.
absl::Status CollectGarbage(Storage& storage, int64_t most = 1000);

}  // namespace tabgen
