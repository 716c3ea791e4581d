#include "worker/engine/safetensors.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "c10/util/safe_numerics.h"
#include "nlohmann/json.hpp"

#include "core/status_macros.h"

namespace tabgen {
namespace {

static_assert(std::endian::native == std::endian::little, "safetensors is little-endian");

using Json = nlohmann::json;
using TypeName = std::pair<std::string_view, at::ScalarType>;

constexpr size_t kLengthBytes = sizeof(uint64_t);
constexpr std::string_view kMetadataKey = "__metadata__";
constexpr std::array<TypeName, 4> kTypes = {
    {{"F64", at::kDouble}, {"F32", at::kFloat}, {"F16", at::kHalf}, {"BF16", at::kBFloat16}}};

absl::Status Damaged(std::string_view cause) {
  return absl::DataLossError(absl::StrCat("the safetensors file is damaged: ", cause));
}

absl::StatusOr<at::Tensor> ParseTensor(const std::string& name, const Json& entry,
                                       at::ScalarType type, std::string_view data) {
  const auto shape = entry.at("shape").get<std::vector<int64_t>>();
  const auto [begin, end] = entry.at("data_offsets").get<std::array<uint64_t, 2>>();
  uint64_t bytes = c10::elementSize(type);
  for (const int64_t extent : shape) {
    if (extent < 0 || c10::mul_overflows(bytes, static_cast<uint64_t>(extent), &bytes)) {
      return Damaged(absl::StrCat(name, " has an impossible shape"));
    }
  }
  if (begin > end || end > data.size()) return Damaged(absl::StrCat("it ends before ", name));
  if (end - begin != bytes) return Damaged(absl::StrCat(name, " does not fit its shape"));

  at::Tensor tensor = at::empty(shape, type);
  data.copy(static_cast<char*>(tensor.data_ptr()), bytes, begin);
  return tensor;
}

absl::StatusOr<TensorFile> ParseEntries(const Json& header, std::string_view data) {
  TensorFile file;
  for (const auto& [name, entry] : header.get_ref<const Json::object_t&>()) {
    if (name == kMetadataKey) {
      entry.get_to(file.metadata);
      continue;
    }
    const auto* type =
        std::ranges::find(kTypes, entry.at("dtype").get<std::string>(), &TypeName::first);
    if (type == kTypes.end()) continue;
    ASSIGN_OR_RETURN(file.tensors[name], ParseTensor(name, entry, type->second, data));
  }
  return file;
}

}  // namespace

std::string WriteSafetensors(const TensorFile& file) {
  Json header = Json::object();
  if (!file.metadata.empty()) header[kMetadataKey] = file.metadata;
  size_t data_bytes = 0;
  for (const auto& [name, tensor] : file.tensors) {
    const auto* type = std::ranges::find(kTypes, tensor.scalar_type(), &TypeName::second);
    TORCH_CHECK(type != kTypes.end(), name, " is not a floating-point tensor");
    header[name] = {{"dtype", type->first},
                    {"shape", tensor.sizes().vec()},
                    {"data_offsets", {data_bytes, data_bytes + tensor.nbytes()}}};
    data_bytes += tensor.nbytes();
  }
  std::string text = header.dump();
  text.append(-text.size() % kLengthBytes, ' ');  // Aligns the data.

  const auto length = std::bit_cast<std::array<char, kLengthBytes>>(uint64_t{text.size()});
  std::string bytes;
  bytes.reserve(kLengthBytes + text.size() + data_bytes);
  bytes.append(length.data(), length.size()).append(text);
  for (const auto& [name, tensor] : file.tensors) {
    const at::Tensor host = tensor.detach().cpu().contiguous();
    bytes.append(static_cast<const char*>(host.const_data_ptr()), host.nbytes());
  }
  return bytes;
}

absl::StatusOr<TensorFile> ParseSafetensors(std::string_view bytes) {
  uint64_t length = 0;
  if (bytes.size() < kLengthBytes) return Damaged("it has no header");
  std::memcpy(&length, bytes.substr(0, kLengthBytes).begin(), kLengthBytes);
  bytes.remove_prefix(kLengthBytes);
  if (length > bytes.size()) return Damaged("it ends inside its header");
  try {
    return ParseEntries(Json::parse(bytes.substr(0, length)), bytes.substr(length));
  } catch (const Json::exception& error) {
    return Damaged(error.what());
  }
}

absl::StatusOr<TensorFile> ReadSafetensors(const std::filesystem::path& path) {
  std::error_code error;
  const auto size = static_cast<int64_t>(std::filesystem::file_size(path, error));
  if (error) return absl::NotFoundError(absl::StrCat(path.string(), ": ", error.message()));
  if (size == 0) return ParseSafetensors("");
  const at::Tensor mapped = at::from_file(path.string(), /*shared=*/false, size, at::kByte);
  return ParseSafetensors({static_cast<const char*>(mapped.const_data_ptr()), mapped.nbytes()});
}

}  // namespace tabgen
