// The real distilgpt2, for tests that compare with Transformers. They never download it.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <optional>

#include "tests/temp_folder.h"

namespace tabgen {

// Its folder in the Hugging Face cache, where `make demo` puts it.
inline std::optional<std::filesystem::path> CachedDistilGpt2() {
  using std::filesystem::path;
  const auto variable = [](const char* name, const path& otherwise) {
    const char* value = std::getenv(name);
    return value == nullptr ? otherwise : path(value);
  };
  const path home = variable(
      "HF_HOME", variable("XDG_CACHE_HOME", variable("HOME", ".") / ".cache") / "huggingface");
  const path model = variable("HF_HUB_CACHE", home / "hub") / "models--distilbert--distilgpt2";
  path folder = model / "snapshots" / FileContents(model / "refs/main");
  for (const char* file : {"config.json", "tokenizer.json", "model.safetensors"}) {
    if (!exists(folder / file)) return std::nullopt;
  }
  return folder;
}

}  // namespace tabgen
