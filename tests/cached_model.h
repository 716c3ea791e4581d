// Real base models, for tests that compare with Transformers. They never download one.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>

#include "absl/strings/str_replace.h"
#include "gtest/gtest.h"

#include "tests/temp_folder.h"

namespace tabgen {

// One of each family.
inline auto RealModels() {
  return testing::Values("distilbert/distilgpt2", "EleutherAI/pythia-14m",
                         "HuggingFaceTB/SmolLM2-135M-Instruct");
}

// What Transformers gave for the model. `kind` is "logits" or "tokens".
inline std::string ReferenceOf(const std::string& name, const std::string& kind) {
  return FileContents("tests/reference" + name.substr(name.find('/')) + "_" + kind + ".json");
}

// Its folder in the Hugging Face cache, where any job that uses it puts it.
inline std::optional<std::filesystem::path> CachedModel(const std::string& name) {
  using std::filesystem::path;
  const auto variable = [](const char* name, const path& otherwise) {
    const char* value = std::getenv(name);
    return value == nullptr ? otherwise : path(value);
  };
  const path home = variable(
      "HF_HOME", variable("XDG_CACHE_HOME", variable("HOME", ".") / ".cache") / "huggingface");
  const path model = variable("HF_HUB_CACHE", home / "hub") /
                     ("models--" + absl::StrReplaceAll(name, {{"/", "--"}}));
  path folder = model / "snapshots" / FileContents(model / "refs/main");
  for (const char* file : {"config.json", "tokenizer.json", "model.safetensors"}) {
    if (!exists(folder / file)) return std::nullopt;
  }
  return folder;
}

}  // namespace tabgen
