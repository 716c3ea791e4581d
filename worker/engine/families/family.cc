#include "worker/engine/families/family.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <stdexcept>

#include "absl/strings/str_cat.h"

#include "core/status_macros.h"

namespace tabgen {
namespace {

constexpr int64_t kLargestSize = 1 << 24;

// Llama 3 stretches the long waves, keeps the short ones, and blends those in between.
double Llama3Frequency(double frequency, const nlohmann::json& rotary) {
  const double turns = rotary.at("original_max_position_embeddings").get<double>() * frequency /
                       (2 * std::numbers::pi);
  const double low = rotary.at("low_freq_factor");
  const double high = rotary.at("high_freq_factor");
  return std::lerp(frequency / rotary.at("factor").get<double>(), frequency,
                   std::clamp((turns - low) / (high - low), 0.0, 1.0));
}

}  // namespace

absl::Status Unsupported(std::string_view what) {
  return absl::UnimplementedError(
      absl::StrCat("the base model's ", what, " is not supported; choose another base model"));
}

int64_t Size(const nlohmann::json& config, const char* key, int64_t otherwise) {
  const int64_t size = Setting(config, key, otherwise);
  if (size > 0 && size <= kLargestSize) return size;
  throw std::invalid_argument(absl::StrCat(key, " must be from 1 to ", kLargestSize));
}

absl::StatusOr<Activation> ActivationNamed(const std::string& name) {
  if (name == "gelu_new" || name == "gelu_fast" || name == "gelu_pytorch_tanh") {
    return Activation::kGeluTanh;
  }
  if (name == "gelu") return Activation::kGelu;
  if (name == "relu") return Activation::kRelu;
  if (name == "silu" || name == "swish") return Activation::kSilu;
  return Unsupported(absl::StrCat("activation \"", name, "\""));
}

absl::StatusOr<Architecture> ParseCommonKeys(const nlohmann::json& config) {
  const int64_t heads = Size(config, "num_attention_heads");
  Architecture architecture = {.layers = Size(config, "num_hidden_layers"),
                               .width = Size(config, "hidden_size"),
                               .heads = {heads, heads},
                               .head_width = Size(config, "hidden_size") / heads,
                               .mlp_width = Size(config, "intermediate_size"),
                               .context = Size(config, "max_position_embeddings")};
  ASSIGN_OR_RETURN(architecture.activation, ActivationNamed(config.at("hidden_act")));
  return architecture;
}

absl::StatusOr<std::vector<float>> RotaryFrequencies(const nlohmann::json& config,
                                                     int64_t head_width, double base,
                                                     double share) {
  // Transformers 5 has moved all of these settings into `rope_parameters`.
  const nlohmann::json rotary =
      Setting(config, "rope_scaling", Setting(config, "rope_parameters", nlohmann::json::object()));
  const auto type = Setting(rotary, "rope_type", Setting<std::string>(rotary, "type", "default"));
  // Dynamic scaling sets in only beyond the context, where rows are refused.
  if (type != "default" && type != "dynamic" && type != "linear" && type != "llama3") {
    return Unsupported(absl::StrCat("rotary scaling \"", type, "\""));
  }
  base = Setting(rotary, "rope_theta", base);
  share = std::clamp(Setting(rotary, "partial_rotary_factor", share), 0.0, 1.0);
  const auto units = static_cast<int64_t>(static_cast<double>(head_width) * share);
  std::vector<float> frequencies;
  for (int64_t unit = 0; unit + 1 < units; unit += 2) {
    double frequency = std::pow(base, -static_cast<double>(unit) / static_cast<double>(units));
    if (type == "linear") frequency /= rotary.at("factor").get<double>();
    if (type == "llama3") frequency = Llama3Frequency(frequency, rotary);
    frequencies.push_back(static_cast<float>(frequency));
  }
  return frequencies;
}

}  // namespace tabgen
