#include "tests/tiny_checkpoint.h"

#include <fstream>

#include "ATen/CPUGeneratorImpl.h"
#include "nlohmann/json.hpp"

#include "worker/engine/backbone_weights.h"
#include "worker/engine/safetensors.h"

namespace tabgen {
namespace {

constexpr int kWidth = 32;
constexpr int kBytes = 256;

// Byte-level BPE spells each byte as a printable character. With no merges, a token is a byte.
nlohmann::json ByteTokenizer() {
  nlohmann::json vocabulary;
  int substitutes = 0;
  for (int byte = 0; byte < kBytes; ++byte) {
    const bool printable = (byte > 0x20 && byte < 0x7F) || (byte > 0xA0 && byte != 0xAD);
    const int code = printable ? byte : kBytes + substitutes++;
    const std::string utf8 = code < 0x80 ? std::string{static_cast<char>(code)}
                                         : std::string{static_cast<char>(0xC0 | code >> 6),
                                                       static_cast<char>(0x80 | (code & 0x3F))};
    vocabulary[utf8] = byte;
  }
  return {{"added_tokens", nlohmann::json::array()},
          {"normalizer", nullptr},
          {"pre_tokenizer", {{"type", "ByteLevel"}, {"add_prefix_space", false}}},
          {"model", {{"type", "BPE"}, {"vocab", vocabulary}, {"merges", nlohmann::json::array()}}}};
}

}  // namespace

void WriteTinyCheckpoint(const std::filesystem::path& folder) {
  const nlohmann::json config = {{"model_type", "gpt2"}, {"n_layer", 2},
                                 {"n_embd", kWidth},     {"n_head", 2},
                                 {"n_positions", 256},   {"vocab_size", kBytes}};
  at::Generator generator = at::detail::createCPUGenerator(1);
  TensorMap weights = RandomWeights(ParseArchitecture(config.dump()).value(), generator);
  weights["wte.weight"] = at::randn({kBytes, kWidth}, generator) * 0.3;
  weights["wpe.weight"].normal_(0, 0.1, generator);

  std::filesystem::create_directories(folder);
  std::ofstream(folder / "config.json") << config;
  std::ofstream(folder / "tokenizer.json") << ByteTokenizer();
  std::ofstream(folder / "model.safetensors", std::ios::binary) << WriteSafetensors({weights});
}

}  // namespace tabgen
