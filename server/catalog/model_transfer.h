// Moves models between installations.
#pragma once

#include <array>
#include <memory>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

#include "server/access/tenant.h"
#include "server/catalog/objects.h"
#include "server/catalog/storage.h"
#include "tabgen/v1/model_service.pb.h"

namespace tabgen {

struct StoredModel {
  v1::Model model;
  v1::ModelPackage package;
  Part manifest;
  Part weights;
};

absl::StatusOr<StoredModel> FindModel(sql::Transaction& txn, const Ref& model);

// ALREADY_EXISTS if a model has the name, or a job is to give it to one. Lock the tenant first.
absl::Status CheckModelNameIsFree(sql::Transaction& txn, const Ref& model);

// INVALID_ARGUMENT unless the queue can plan a sample from the summary.
absl::Status CheckSummary(const v1::ModelSummary& summary);

// A model on its way in. The server checks only that its files arrive whole: workers check what
// they hold whenever they load them.
class ModelImport {
 public:
  // `header` is the stream's first message.
  static absl::StatusOr<ModelImport> Begin(Storage& storage, const Tenant& tenant,
                                           const v1::ImportModelRequest& header);

  absl::Status Append(std::string_view bytes);

  // Creates the model, or returns the one that has the same name and files.
  absl::StatusOr<v1::Model> Complete();

 private:
  struct File {
    v1::FileDigest digest;
    std::unique_ptr<Draft> draft;
  };

  ModelImport() = default;

  absl::StatusOr<v1::Model> Publish(sql::Transaction& txn);

  sql::Database* database_ = nullptr;
  Tenant tenant_;
  v1::Model model_;
  // The manifest, and then the weights.
  std::array<File, 2> files_;
};

}  // namespace tabgen
