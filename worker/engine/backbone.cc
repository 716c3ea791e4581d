#include "worker/engine/backbone.h"

#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "nlohmann/json.hpp"

#include "core/status_macros.h"
#include "worker/engine/gpt2.h"

namespace tabgen {

absl::StatusOr<std::unique_ptr<Architecture>> ParseArchitecture(std::string_view config) {
  using Parser = absl::StatusOr<std::unique_ptr<Architecture>> (*)(const nlohmann::json&);
  const std::map<std::string, Parser> families = {
      {"gpt2", ParseGpt2},
  };
  try {
    const auto json = nlohmann::json::parse(config);
    const auto type = json.at("model_type").get<std::string>();
    if (families.contains(type)) return families.at(type)(json);
    return absl::UnimplementedError(absl::StrCat(
        "the base model's architecture \"", type, "\" is not supported; use one of: ",
        absl::StrJoin(families, ", ",
                      [](std::string* out, const auto& family) { out->append(family.first); })));
  } catch (const nlohmann::json::exception& error) {
    return absl::InvalidArgumentError(
        absl::StrCat("the base model's config.json cannot be read: ", error.what()));
  }
}

absl::StatusOr<BackboneShape> ReadBackboneShape(std::string_view config) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Architecture> architecture, ParseArchitecture(config));
  return architecture->shape();
}

std::string SmallBackboneConfig(int64_t layers, int64_t width, int64_t context) {
  const nlohmann::json config = {{"model_type", "gpt2"},   {"n_layer", layers},
                                 {"n_embd", width},        {"n_head", width / 16},
                                 {"n_positions", context}, {"activation_function", "relu"},
                                 {"n_inner", 2 * width}};
  return config.dump();
}

}  // namespace tabgen
