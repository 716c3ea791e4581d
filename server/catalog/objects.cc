#include "server/catalog/objects.h"

#include <utility>

#include "absl/strings/str_cat.h"

#include "core/status_macros.h"
#include "server/errors.h"

namespace tabgen {
namespace {

constexpr absl::Duration kDraftLifetime = absl::Hours(24);

// `rest` follows a condition that selects the slot with the first three parameters.
absl::StatusOr<std::vector<Part>> SelectParts(sql::Transaction& txn, const Slot& slot,
                                              std::string_view rest, int64_t fourth) {
  ASSIGN_OR_RETURN(
      const auto rows,
      txn.Query(absl::StrCat("SELECT object_key, first_unit, unit_count, size_bytes, crc32c"
                             " FROM objects WHERE tenant = $1 AND owner = $2 AND role = $3 ",
                             rest),
                {slot.owner.tenant, slot.owner.name, std::string(slot.role), fourth}));
  std::vector<Part> parts;
  parts.reserve(rows.size());
  for (const sql::Row& row : rows) {
    parts.push_back({.key = row.Text(0),
                     .first = row.Int(1),
                     .count = row.Int(2),
                     .size_bytes = row.Int(3),
                     .crc32c = static_cast<uint32_t>(row.Int(4))});
  }
  return parts;
}

absl::Status Discard(sql::Transaction& txn, std::string_view condition,
                     sql::Parameters parameters) {
  return txn.Execute(
      absl::StrCat("UPDATE objects SET owner = '', expire_time = 0 WHERE ", condition), parameters);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Draft>> Draft::Begin(Storage& storage, const std::string& tenant,
                                                    std::string_view role, std::string_view maker) {
  const std::string key = absl::StrCat(tenant, "/", role, "/", maker, "-", RandomId());
  // Synced, since nothing would ever delete an object whose entry a crash has undone.
  RETURN_IF_ERROR(storage.database->Write([&](sql::Transaction& txn) {
    return txn.Execute(
        "INSERT INTO objects (object_key, tenant, role, expire_time) VALUES ($1, $2, $3, $4)",
        {key, tenant, std::string(role), sql::Micros(txn.now() + kDraftLifetime)});
  }));
  auto draft = std::make_unique<Draft>(*storage.database, key);
  ASSIGN_OR_RETURN(draft->writer_, storage.store.Create(key));
  return draft;
}

Draft::Draft(sql::Database& database, std::string key)
    : database_(database), key_(std::move(key)) {}

Draft::~Draft() {
  if (attached_) return;
  writer_ = nullptr;
  // A write that came very late may have lost its entry. If this fails, the draft is collected when
  // its lifetime is over.
  database_
      .WriteUnsynced([&](sql::Transaction& txn) {
        return txn.Execute(
            "INSERT INTO objects (object_key, tenant, role, expire_time) VALUES ($1, '', '', 0)"
            " ON CONFLICT (object_key) DO UPDATE SET expire_time = 0 WHERE objects.owner = ''",
            {key_});
      })
      .IgnoreError();
}

absl::Status Draft::Append(std::string_view bytes) {
  size_ += std::ssize(bytes);
  crc_ = absl::ExtendCrc32c(crc_, bytes);
  return writer_->Append(bytes);
}

absl::Status Draft::Attach(sql::Transaction& txn, const Ref& owner, int64_t first, int64_t count) {
  ASSIGN_OR_RETURN(
      const auto rows,
      txn.Query("UPDATE objects SET owner = $1, first_unit = $2, unit_count = $3, size_bytes = $4,"
                " crc32c = $5 WHERE object_key = $6 AND expire_time > $7 RETURNING 1",
                {owner.name, first, count, size_, crc32c(), key_, sql::Micros(txn.now())}));
  if (rows.empty()) return absl::UnavailableError("the write has been given up; repeat it");
  txn.AfterCommit([this] { attached_ = true; });
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Part>> ListParts(sql::Transaction& txn, const Slot& slot) {
  return SelectParts(txn, slot, "AND first_unit >= $4 ORDER BY first_unit", 0);
}

absl::StatusOr<std::optional<Part>> FindPart(sql::Transaction& txn, const Slot& slot,
                                             int64_t unit) {
  ASSIGN_OR_RETURN(
      auto parts,
      SelectParts(txn, slot, "AND first_unit <= $4 ORDER BY first_unit DESC LIMIT 1", unit));
  if (parts.empty() || unit >= parts.front().first + parts.front().count) return std::nullopt;
  return std::move(parts.front());
}

absl::StatusOr<int64_t> CountParts(sql::Transaction& txn, const Slot& slot) {
  return txn.QueryNumber(
      "SELECT COUNT(*) FROM objects WHERE tenant = $1 AND owner = $2 AND role = $3",
      {slot.owner.tenant, slot.owner.name, std::string(slot.role)});
}

absl::StatusOr<std::vector<Part>> NthPart(sql::Transaction& txn, const Slot& slot, int64_t index) {
  return SelectParts(txn, slot, "ORDER BY first_unit LIMIT 1 OFFSET $4", index);
}

absl::Status SendPart(const ObjectStore& store, const Part& part, ByteSink sink) {
  absl::crc32c_t crc{0};
  RETURN_IF_ERROR(store.Read(part.key, [&](std::string_view piece) {
    crc = absl::ExtendCrc32c(crc, piece);
    return sink(piece);
  }));
  if (static_cast<uint32_t>(crc) == part.crc32c) return absl::OkStatus();
  return absl::DataLossError(
      absl::StrCat("the stored file ", part.key, " is damaged; restore it from a backup"));
}

absl::StatusOr<std::string> ReadPart(const ObjectStore& store, const Part& part) {
  std::string contents;
  contents.reserve(part.size_bytes);
  RETURN_IF_ERROR(SendPart(store, part, [&](std::string_view piece) {
    contents += piece;
    return absl::OkStatus();
  }));
  return contents;
}

absl::Status MoveObjects(sql::Transaction& txn, const Slot& from, const std::string& new_owner) {
  return txn.Execute("UPDATE objects SET owner = $1 WHERE tenant = $2 AND owner = $3 AND role = $4",
                     {new_owner, from.owner.tenant, from.owner.name, std::string(from.role)});
}

absl::Status DiscardObjects(sql::Transaction& txn, const Slot& slot) {
  return Discard(txn, "tenant = $1 AND owner = $2 AND role = $3",
                 {slot.owner.tenant, slot.owner.name, std::string(slot.role)});
}

absl::Status DiscardAllObjects(sql::Transaction& txn, const Ref& owner) {
  return Discard(txn, "tenant = $1 AND owner = $2", {owner.tenant, owner.name});
}

absl::Status CheckRoomFor(sql::Transaction& txn, const Tenant& tenant, int64_t bytes) {
  const int64_t limit = tenant.quota.stored_bytes;
  if (limit == Quota::kUnlimited) return absl::OkStatus();
  ASSIGN_OR_RETURN(const int64_t stored,
                   txn.QueryNumber("SELECT CAST(COALESCE(SUM(size_bytes), 0) AS BIGINT)"
                                   " FROM objects WHERE tenant = $1 AND owner > ''",
                                   {tenant.name}));
  if (bytes <= limit - stored) return absl::OkStatus();
  return OverQuota(tenant.name, "stored_bytes", limit, "delete some datasets, models or jobs");
}

absl::Status CollectGarbage(Storage& storage, int64_t most) {
  ASSIGN_OR_RETURN(const auto garbage, storage.database->Read([&](sql::Transaction& txn) {
    return txn.Query(
        "SELECT object_key, expire_time FROM objects WHERE owner = '' AND expire_time <= $1"
        " LIMIT $2",
        {sql::Micros(txn.now()), most});
  }));
  for (const sql::Row& row : garbage) {
    RETURN_IF_ERROR(storage.store.Delete(row.Text(0)));
    // A draft that its writer has given up meanwhile may have reached the store meanwhile too.
    RETURN_IF_ERROR(storage.database->WriteUnsynced([&](sql::Transaction& txn) {
      return txn.Execute("DELETE FROM objects WHERE object_key = $1 AND expire_time = $2",
                         {row.Text(0), row.Int(1)});
    }));
  }
  return absl::OkStatus();
}

}  // namespace tabgen
