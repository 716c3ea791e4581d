#include "worker/jobs/stored_model.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "google/protobuf/json/json.h"

#include "core/status_macros.h"

namespace tabgen {
namespace {

constexpr int kFormatVersion = 1;

absl::StatusOr<v1::ModelManifest> ParseManifest(std::string_view json) {
  v1::ModelManifest manifest;
  // A later version's fields must not get in the way of reading its number.
  const absl::Status parsed =
      google::protobuf::json::JsonStringToMessage(json, &manifest, {.ignore_unknown_fields = true});
  if (!parsed.ok()) return absl::DataLossError("the model's manifest is damaged; train it again");
  if (manifest.format_version() != kFormatVersion) {
    return absl::FailedPreconditionError(
        absl::StrCat("the model has format version ", manifest.format_version(),
                     ", and this worker reads version ", kFormatVersion, "; upgrade the worker"));
  }
  return manifest;
}

}  // namespace

absl::StatusOr<std::string> WriteManifest(v1::ModelManifest manifest) {
  manifest.set_format_version(kFormatVersion);
  std::string json;
  RETURN_IF_ERROR(google::protobuf::json::MessageToJsonString(
      manifest, &json, {.preserve_proto_field_names = true}));
  return json;
}

absl::StatusOr<std::shared_ptr<const Generator>> LoadGenerator(std::string_view manifest,
                                                               std::string_view weights,
                                                               Compute compute) {
  ASSIGN_OR_RETURN(v1::ModelManifest parsed, ParseManifest(manifest));
  ASSIGN_OR_RETURN(const BackboneShape shape, ReadBackboneShape(parsed.backbone_config()));
  ASSIGN_OR_RETURN(Model model, Model::Load(parsed.backbone_config(), weights, compute));
  const SamplePlan plan = PlanSampling(parsed.coding(), shape, compute);
  return std::make_shared<const Generator>(std::move(*parsed.mutable_coding()), std::move(model),
                                           plan, compute.on_gpu() ? 1 : ThreadCount());
}

}  // namespace tabgen
