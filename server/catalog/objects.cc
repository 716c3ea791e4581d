#include "server/catalog/objects.h"

#include <utility>

#include "absl/strings/str_cat.h"

#include "core/status_macros.h"

namespace tabgen {
namespace {

constexpr absl::Duration kDraftLifetime = absl::Hours(24);

Part ToPart(const sql::Row& row) {
  return {.key = row.Text(0), .first = row.Int(1), .count = row.Int(2)};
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
  RETURN_IF_ERROR(storage.database->WriteUnsynced([&](sql::Transaction& txn) {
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
  // If this fails, the draft is collected when its lifetime is over.
  database_
      .WriteUnsynced([&](sql::Transaction& txn) {
        return Discard(txn, "object_key = $1 AND owner = ''", {key_});
      })
      .IgnoreError();
}

absl::Status Draft::Append(std::string_view bytes) {
  size_ += std::ssize(bytes);
  return writer_->Append(bytes);
}

absl::Status Draft::Attach(sql::Transaction& txn, const Ref& owner, int64_t first, int64_t count) {
  ASSIGN_OR_RETURN(const auto rows,
                   txn.Query("UPDATE objects SET owner = $1, first_unit = $2, unit_count = $3"
                             " WHERE object_key = $4 AND expire_time > $5 RETURNING 1",
                             {owner.name, first, count, key_, sql::Micros(txn.now())}));
  if (rows.empty()) return absl::UnavailableError("the write took over a day; repeat it");
  txn.AfterCommit([this] { attached_ = true; });
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Part>> ListParts(sql::Transaction& txn, const Slot& slot) {
  ASSIGN_OR_RETURN(const auto rows,
                   txn.Query("SELECT object_key, first_unit, unit_count FROM objects"
                             " WHERE tenant = $1 AND owner = $2 AND role = $3 ORDER BY first_unit",
                             {slot.owner.tenant, slot.owner.name, std::string(slot.role)}));
  std::vector<Part> parts;
  parts.reserve(rows.size());
  for (const sql::Row& row : rows) parts.push_back(ToPart(row));
  return parts;
}

absl::StatusOr<std::optional<Part>> FindPart(sql::Transaction& txn, const Slot& slot,
                                             int64_t unit) {
  ASSIGN_OR_RETURN(const auto rows,
                   txn.Query("SELECT object_key, first_unit, unit_count FROM objects"
                             " WHERE tenant = $1 AND owner = $2 AND role = $3 AND first_unit <= $4"
                             " ORDER BY first_unit DESC LIMIT 1",
                             {slot.owner.tenant, slot.owner.name, std::string(slot.role), unit}));
  if (rows.empty()) return std::nullopt;
  Part part = ToPart(rows.front());
  if (unit >= part.first + part.count) return std::nullopt;
  return part;
}

absl::StatusOr<std::string> ReadPart(const ObjectStore& store, const Part& part) {
  std::string contents;
  RETURN_IF_ERROR(store.Read(part.key, [&](std::string_view piece) {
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

absl::Status CollectGarbage(Storage& storage) {
  while (true) {
    ASSIGN_OR_RETURN(const auto garbage, storage.database->Read([](sql::Transaction& txn) {
      return txn.Query(
          "SELECT object_key FROM objects WHERE owner = '' AND expire_time <= $1 LIMIT 256",
          {sql::Micros(txn.now())});
    }));
    if (garbage.empty()) return absl::OkStatus();
    for (const sql::Row& row : garbage) RETURN_IF_ERROR(storage.store.Delete(row.Text(0)));
    RETURN_IF_ERROR(storage.database->WriteUnsynced([&](sql::Transaction& txn) {
      for (const sql::Row& row : garbage) {
        RETURN_IF_ERROR(txn.Execute("DELETE FROM objects WHERE object_key = $1", {row.Text(0)}));
      }
      return absl::OkStatus();
    }));
  }
}

}  // namespace tabgen
