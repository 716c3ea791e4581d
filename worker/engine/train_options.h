// What to train, and how.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"

#include "worker/engine/sequences.h"

namespace tabgen {

struct LoraOptions {
  int64_t rank = 8;
  // The update is multiplied by this.
  double scale = 1;
  // The share of its inputs that are dropped in training.
  double dropout = 0;
  // The ends of linear layers' names, or `all`, or `qkv`.
  std::vector<std::string> modules = {"all"};
};

// Whether slots share one head, have their own, or each add a low-rank difference to a shared one.
enum class Heads { kShared, kOwn, kLowRank };

struct NetworkOptions {
  // The text of the backbone's config.json.
  std::string backbone_config;
  // The safetensors files of a checkpoint to start from. Without any, the backbone is new.
  std::vector<std::filesystem::path> pretrained;
  // Without LoRA, the whole backbone is trained.
  std::optional<LoraOptions> lora;
  // At least one.
  std::vector<Slot> slots;

  // Whether a choice is spelled out, in its slot's tokens and then its symbol's. That needs a
  // pretrained model.
  bool spelled = false;
  // Whether each training row's cells come in a new random order.
  bool shuffled = false;

  // Tabby's experts. Only spelled slots can share a head, since others have no symbols in common.
  Heads heads = Heads::kOwn;
  int64_t head_rank = 16;
  bool own_mlps = false;
  bool own_attention = false;
};

struct TrainOptions {
  // Decides the initial weights and the order of the rows.
  uint64_t seed = 0;
  // Training takes at most this many steps with each learning rate, and this long in all.
  int64_t steps = 0;
  absl::Duration max_time = absl::InfiniteDuration();
  int64_t batch_rows = 0;
  // The backbone's peak learning rates. Training starts over with each, and the best weights win.
  std::vector<double> learning_rates;
  // The embeddings' and the heads' rates, as multiples of the backbone's.
  double embedding_rate_factor = 1;
  double head_rate_factor = 1;
  // AdamW's decay of all matrices.
  double weight_decay = 0;
  // Steps between validations.
  int64_t validate_every = 0;
  // A validation that gains less than this, in nats a row, counts as levelling off.
  double least_gain = 0;
  // After this many such validations in a row, training cools down and ends.
  int64_t patience = 2;
};

}  // namespace tabgen
