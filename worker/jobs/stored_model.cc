#include "worker/jobs/stored_model.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "google/protobuf/json/json.h"

#include "core/status_macros.h"
#include "worker/codec/spelling.h"

namespace tabgen {
namespace {

constexpr int kFormatVersion = 1;

absl::Status DamagedManifest() {
  return absl::DataLossError("the model's manifest is damaged; train it again");
}

absl::StatusOr<v1::ModelManifest> ParseManifest(std::string_view json) {
  v1::ModelManifest manifest;
  // A later version's fields must not get in the way of reading its number.
  const absl::Status parsed =
      google::protobuf::json::JsonStringToMessage(json, &manifest, {.ignore_unknown_fields = true});
  if (!parsed.ok()) return DamagedManifest();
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
  ASSIGN_OR_RETURN(const v1::ModelManifest parsed, ParseManifest(manifest));
  return LoadGenerator(parsed, weights, compute);
}

absl::StatusOr<std::shared_ptr<const Generator>> LoadGenerator(const v1::ModelManifest& manifest,
                                                               std::string_view weights,
                                                               Compute compute) {
  if (manifest.has_spelling() && !SpellsAllOf(manifest.spelling(), RowCodec(manifest.coding()))) {
    return DamagedManifest();
  }
  const double temperature = manifest.method().temperature();
  ASSIGN_OR_RETURN(const BackboneShape shape, ReadBackboneShape(manifest.backbone_config()));
  ASSIGN_OR_RETURN(Model model, Model::Load(manifest.backbone_config(), weights, compute,
                                            temperature > 0 ? temperature : 1));
  auto generator = std::make_shared<const Generator>(manifest, std::move(model),
                                                     PlanSampling(manifest, shape, compute),
                                                     compute.on_gpu() ? 1 : ThreadCount());
  if (!generator->FitsModel()) return DamagedManifest();
  return generator;
}

}  // namespace tabgen
