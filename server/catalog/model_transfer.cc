#include "server/catalog/model_transfer.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

#include "core/status_macros.h"
#include "server/access/allow_lists.h"
#include "server/catalog/collection.h"
#include "server/catalog/proto_time.h"
#include "server/errors.h"

namespace tabgen {
namespace {

constexpr int64_t kMaxManifestBytes = int64_t{1} << 30;
constexpr int64_t kMaxWeightsBytes = int64_t{32} << 30;

v1::FileDigest DigestOf(const Part& part) {
  v1::FileDigest digest;
  digest.set_size_bytes(part.size_bytes);
  digest.set_crc32c(part.crc32c);
  return digest;
}

bool Matches(const v1::FileDigest& digest, int64_t size, uint32_t crc32c) {
  return digest.size_bytes() == size && digest.crc32c() == crc32c;
}

absl::Status CheckPackage(const v1::ModelPackage& package) {
  const int64_t manifest = package.manifest().size_bytes();
  const int64_t weights = package.weights().size_bytes();
  if (manifest < 1 || manifest > kMaxManifestBytes || weights < 1 || weights > kMaxWeightsBytes ||
      package.ByteSizeLong() > kMaxResponseBytes) {
    return absl::InvalidArgumentError(
        "an import's first message needs the package that the export began with, for a manifest "
        "of at most 1 GiB and weights of at most 32 GiB");
  }
  return CheckSummary(package.summary());
}

}  // namespace

absl::StatusOr<StoredModel> FindModel(sql::Transaction& txn, const Ref& model) {
  StoredModel stored;
  ASSIGN_OR_RETURN(stored.model, kModels.Get(txn, model));
  ASSIGN_OR_RETURN(const auto manifest, ListParts(txn, {model, role::kManifest}));
  ASSIGN_OR_RETURN(const auto weights, ListParts(txn, {model, role::kWeights}));
  stored.manifest = manifest.at(0);
  stored.weights = weights.at(0);
  *stored.package.mutable_summary() = stored.model.summary();
  *stored.package.mutable_manifest() = DigestOf(stored.manifest);
  *stored.package.mutable_weights() = DigestOf(stored.weights);
  return stored;
}

absl::Status CheckModelNameIsFree(sql::Transaction& txn, const Ref& model) {
  ASSIGN_OR_RETURN(const auto holders,
                   txn.Query("SELECT name FROM models WHERE tenant = $1 AND name = $2 UNION ALL"
                             " SELECT job FROM needs WHERE tenant = $1 AND resource = $2 LIMIT 1",
                             {model.tenant, model.name}));
  if (holders.empty()) return absl::OkStatus();
  const std::string& holder = holders.front().Text(0);
  return AboutResource(
      holder,
      absl::AlreadyExistsError(
          holder == model.name
              ? absl::StrCat(model.name, " exists already; choose another name, or delete it first")
              : absl::StrCat(holder, " is already training ", model.name,
                             "; choose another name, or cancel that job")));
}

absl::Status CheckSummary(const v1::ModelSummary& summary) {
  if (std::min(summary.row_count(), summary.shard_rows()) >= 1 &&
      std::max(summary.row_count(), summary.shard_rows()) <= kMaxSampleRows) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError("a model's summary needs its row_count and shard_rows");
}

absl::StatusOr<ModelImport> ModelImport::Begin(Storage& storage, const Tenant& tenant,
                                               const v1::ImportModelRequest& header) {
  const v1::ModelPackage& package = header.package();
  RETURN_IF_ERROR(CheckMayUploadModels(tenant));
  RETURN_IF_ERROR(AboutField("name", kModels.Check(header.name())));
  RETURN_IF_ERROR(AboutField("package", CheckPackage(package)));
  ModelImport transfer;
  transfer.database_ = storage.database.get();
  transfer.tenant_ = tenant;
  transfer.model_.set_name(header.name());
  transfer.model_.set_size_bytes(package.manifest().size_bytes() + package.weights().size_bytes());
  *transfer.model_.mutable_summary() = package.summary();
  RETURN_IF_ERROR(storage.database->Read([&](sql::Transaction& txn) {
    return CheckRoomFor(txn, tenant, transfer.model_.size_bytes());
  }));
  auto& [manifest, weights] = transfer.files_;
  manifest.digest = package.manifest();
  weights.digest = package.weights();
  ASSIGN_OR_RETURN(manifest.draft, Draft::Begin(storage, tenant.name, role::kManifest, "import"));
  ASSIGN_OR_RETURN(weights.draft, Draft::Begin(storage, tenant.name, role::kWeights, "import"));
  return transfer;
}

absl::Status ModelImport::Append(std::string_view bytes) {
  for (const auto& [digest, draft] : files_) {
    const std::string_view own = bytes.substr(0, digest.size_bytes() - draft->size());
    RETURN_IF_ERROR(draft->Append(own));
    bytes.remove_prefix(own.size());
  }
  if (bytes.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError("the files are longer than their package says; export again");
}

absl::StatusOr<v1::Model> ModelImport::Complete() {
  for (const auto& [digest, draft] : files_) {
    if (!Matches(digest, draft->size(), draft->crc32c())) {
      return absl::DataLossError(
          "the model's files do not match the sizes and checksums in their package; export again");
    }
    RETURN_IF_ERROR(draft->Seal());
  }
  return database_->Write([&](sql::Transaction& txn) { return Publish(txn); });
}

absl::StatusOr<v1::Model> ModelImport::Publish(sql::Transaction& txn) {
  const Ref ref = {tenant_.name, model_.name()};
  RETURN_IF_ERROR(LockTenant(txn, ref.tenant));
  const absl::StatusOr<StoredModel> earlier = FindModel(txn, ref);
  if (!earlier.ok() && !absl::IsNotFound(earlier.status())) return earlier.status();
  if (earlier.ok() &&
      Matches(files_[0].digest, earlier->manifest.size_bytes, earlier->manifest.crc32c) &&
      Matches(files_[1].digest, earlier->weights.size_bytes, earlier->weights.crc32c)) {
    return earlier->model;
  }
  RETURN_IF_ERROR(CheckModelNameIsFree(txn, ref));
  RETURN_IF_ERROR(CheckRoomFor(txn, tenant_, model_.size_bytes()));
  for (const File& file : files_) RETURN_IF_ERROR(file.draft->Attach(txn, ref, 0, 1));
  *model_.mutable_create_time() = ToProto(txn.now());
  RETURN_IF_ERROR(kModels.Insert(txn, ref.tenant, model_));
  return model_;
}

}  // namespace tabgen
