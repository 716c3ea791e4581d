#include "worker/jobs/recipe.h"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "google/protobuf/text_format.h"

#include "core/quoted.h"
#include "core/status_macros.h"

namespace tabgen {
namespace {

struct Recipe {
  std::string_view name;
  // A TrainSpec in Protobuf's text format.
  std::string_view options;
};

// The first is the default.
constexpr std::array<Recipe, 5> kRecipes = {{
    {"lora", R"(base_model: "distilbert/distilgpt2"
                method { encoding: ROW_ENCODING_COMPACT experts: EXPERTS_HEADS
                         tuning: TUNING_LORA })"},
    {"fast", R"(method { encoding: ROW_ENCODING_COMPACT experts: EXPERTS_HEADS
                         tuning: TUNING_FULL })"},
    {"paft", R"(base_model: "distilbert/distilgpt2"
                table { order: COLUMN_ORDER_PAFT }
                lora_rank: 16
                method { encoding: ROW_ENCODING_TEXT experts: EXPERTS_NONE tuning: TUNING_LORA
                         lora_modules: "qkv" lora_alpha: 32 lora_dropout: 0.05
                         temperature: 0.7 real_first_column: true })"},
    {"tabby", R"(base_model: "distilbert/distilgpt2"
                 table { order: COLUMN_ORDER_FILE }
                 method { encoding: ROW_ENCODING_PLAIN experts: EXPERTS_HEADS
                          tuning: TUNING_FULL })"},
    {"great", R"(base_model: "distilbert/distilgpt2"
                 table { order: COLUMN_ORDER_SHUFFLED }
                 method { encoding: ROW_ENCODING_TEXT experts: EXPERTS_NONE tuning: TUNING_FULL
                          real_first_column: true })"},
}};

absl::StatusOr<v1::TrainSpec> DefaultsOf(std::string_view name) {
  const auto* recipe =
      name.empty() ? kRecipes.begin() : std::ranges::find(kRecipes, name, &Recipe::name);
  if (recipe == kRecipes.end()) {
    const auto append = [](std::string* out, const Recipe& known) { out->append(known.name); };
    return absl::InvalidArgumentError(absl::StrCat(
        "unknown recipe ", Quoted(name), "; use one of: ", absl::StrJoin(kRecipes, ", ", append)));
  }
  v1::TrainSpec defaults;
  if (!google::protobuf::TextFormat::ParseFromString(recipe->options, &defaults)) {
    return absl::InternalError(absl::StrCat("the recipe ", recipe->name, " is miswritten"));
  }
  defaults.set_recipe(recipe->name);
  return defaults;
}

// Each rule is whether it holds, and what to say if it does not.
absl::Status Require(std::initializer_list<std::pair<bool, std::string_view>> rules) {
  for (const auto& [holds, message] : rules) {
    if (!holds) return absl::InvalidArgumentError(message);
  }
  return absl::OkStatus();
}

absl::Status CheckRanges(const v1::TrainSpec& spec) {
  const v1::Method& method = spec.method();
  const auto within = [](double value, double low, double high) {
    return low <= value && value <= high;
  };
  return Require({
      {v1::RowEncoding_IsValid(method.encoding()) && v1::Experts_IsValid(method.experts()) &&
           v1::Tuning_IsValid(method.tuning()),
       "the method names an option that this worker does not know; upgrade the worker"},
      {within(spec.lora_rank(), 0, 256), "lora_rank can be at most 256"},
      {within(method.head_rank(), 0, 256), "head_rank must be from 1 to 256"},
      {within(method.lora_alpha(), 0, 1024), "lora_alpha must be positive, and at most 1024"},
      {within(method.lora_dropout(), 0, 0.9), "lora_dropout must be from 0 to 0.9"},
      {method.temperature() == 0 || within(method.temperature(), 0.01, 100),
       "temperature must be from 0.01 to 100"},
      {method.learning_rates_size() <= 16, "at most 16 learning rates can be tried"},
      {std::ranges::all_of(method.learning_rates(),
                           [](double rate) { return 0 < rate && rate <= 1; }),
       "each of learning_rates must be above 0, and at most 1"},
  });
}

// `full` is the caller's `spec` with the recipe's options.
absl::Status CheckCombination(const v1::TrainSpec& spec, const v1::TrainSpec& full,
                              bool from_scratch) {
  const v1::Method& asked = spec.method();
  const bool is_compact = full.method().encoding() == v1::ROW_ENCODING_COMPACT;
  const bool has_lora = full.method().tuning() == v1::TUNING_LORA;
  const bool sets_lora = spec.lora_rank() != 0 || asked.lora_alpha() != 0 ||
                         asked.has_lora_dropout() || !asked.lora_modules().empty();
  const bool needs_base_model =
      !spec.base_model().empty() || !spec.base_model_files().empty() || has_lora || !is_compact;
  const bool shares_head =
      asked.experts() == v1::EXPERTS_NONE || asked.experts() == v1::EXPERTS_LOW_RANK_HEADS;
  return Require({
      {!from_scratch || !(needs_base_model || sets_lora),
       absl::StrCat("the recipe ", full.recipe(),
                    " trains from scratch; leave out the base model, LoRA and text encodings")},
      {has_lora || !sets_lora,
       "all weights are to be trained; leave out LoRA's options, or set the tuning to lora"},
      {!is_compact || !shares_head,
       "columns in the compact encoding cannot share a head; use other experts, or a text "
       "encoding"},
      {asked.head_rank() == 0 || asked.experts() == v1::EXPERTS_LOW_RANK_HEADS,
       "head_rank goes only with the experts low_rank_heads"},
  });
}

LoraOptions LoraOf(const v1::TrainSpec& spec) {
  const v1::Method& method = spec.method();
  LoraOptions lora = {.dropout = method.lora_dropout()};
  if (spec.lora_rank() > 0) lora.rank = spec.lora_rank();
  if (method.lora_alpha() > 0) lora.scale = method.lora_alpha() / static_cast<double>(lora.rank);
  if (!method.lora_modules().empty()) {
    lora.modules.assign(method.lora_modules().begin(), method.lora_modules().end());
  }
  return lora;
}

Heads HeadsOf(v1::Experts experts) {
  if (experts == v1::EXPERTS_HEADS || experts == v1::EXPERTS_MLPS_AND_HEADS) return Heads::kOwn;
  return experts == v1::EXPERTS_LOW_RANK_HEADS ? Heads::kLowRank : Heads::kShared;
}

}  // namespace

absl::StatusOr<v1::TrainSpec> ApplyRecipe(const v1::TrainSpec& spec) {
  ASSIGN_OR_RETURN(v1::TrainSpec full, DefaultsOf(spec.recipe()));
  RETURN_IF_ERROR(CheckRanges(spec));
  const bool from_scratch = full.base_model().empty();
  // Merging would join the two lists.
  if (!spec.method().lora_modules().empty()) full.mutable_method()->clear_lora_modules();
  full.MergeFrom(spec);
  RETURN_IF_ERROR(CheckCombination(spec, full, from_scratch));
  return full;
}

NetworkOptions NetworkOf(const v1::TrainSpec& spec) {
  const v1::Method& method = spec.method();
  const v1::Experts experts = method.experts();
  NetworkOptions network = {
      .spelled = method.encoding() != v1::ROW_ENCODING_COMPACT,
      .shuffled = spec.table().order() == v1::COLUMN_ORDER_SHUFFLED,
      .own_mlps = experts == v1::EXPERTS_MLPS || experts == v1::EXPERTS_MLPS_AND_HEADS,
      .own_attention = experts == v1::EXPERTS_ATTENTION};
  if (network.spelled) network.heads = HeadsOf(experts);
  if (method.head_rank() > 0) network.head_rank = method.head_rank();
  if (method.tuning() == v1::TUNING_LORA) network.lora = LoraOf(spec);
  return network;
}

}  // namespace tabgen
