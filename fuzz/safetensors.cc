// Any header is refused, or gives tensors that can be written and read again.
#include "worker/engine/safetensors.h"

#include <cstdint>
#include <string>

#include "fuzz/fuzz.h"

namespace tabgen {

void Fuzz(std::string_view input) {
  ParseSafetensors(input).IgnoreError();
  // Nearly all changes to a file break its length, so the input also serves as a header alone.
  const uint64_t size = input.size();
  std::string file(reinterpret_cast<const char*>(&size), sizeof(size));
  const absl::StatusOr<TensorFile> read = ParseSafetensors(file.append(input).append(64, '\1'));
  if (!read.ok()) return;
  const absl::StatusOr<TensorFile> again = ParseSafetensors(WriteSafetensors(*read));
  Require(again.ok() && again->tensors.size() == read->tensors.size(), "tensors come back");
}

}  // namespace tabgen
