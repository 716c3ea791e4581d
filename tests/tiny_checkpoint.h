// A GPT-2 checkpoint that is small enough to train on in a test, and needs no download.
#pragma once

#include <filesystem>

namespace tabgen {

// Writes config.json, tokenizer.json and model.safetensors, always the same, creating `folder`.
void WriteTinyCheckpoint(const std::filesystem::path& folder);

}  // namespace tabgen
