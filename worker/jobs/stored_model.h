// A model as it is stored: a JSON manifest and a safetensors file.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

#include "tabgen/v1/manifest.pb.h"
#include "worker/engine/compute.h"
#include "worker/sample/generator.h"

namespace tabgen {

// Stamps the manifest with the current format version.
absl::StatusOr<std::string> WriteManifest(v1::ModelManifest manifest);

// A model of a later format version is refused.
absl::StatusOr<std::shared_ptr<const Generator>> LoadGenerator(std::string_view manifest,
                                                               std::string_view weights,
                                                               Compute compute);
absl::StatusOr<std::shared_ptr<const Generator>> LoadGenerator(const v1::ModelManifest& manifest,
                                                               std::string_view weights,
                                                               Compute compute);

}  // namespace tabgen
