// The safetensors format: an 8-byte length, a JSON header, and the tensors' bytes.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

#include "worker/engine/tensors.h"

namespace tabgen {

struct TensorFile {
  TensorMap tensors;
  std::map<std::string, std::string> metadata;
};

std::string WriteSafetensors(const TensorFile& file);

// Copies the floating-point tensors to the CPU, and skips others, such as the attention masks in
// old checkpoints. A damaged file is DATA_LOSS.
absl::StatusOr<TensorFile> ParseSafetensors(std::string_view bytes);
absl::StatusOr<TensorFile> ReadSafetensors(const std::filesystem::path& path);

}  // namespace tabgen
