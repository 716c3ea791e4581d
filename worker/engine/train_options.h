// What to train, and how.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "absl/time/time.h"

#include "worker/engine/sequences.h"

namespace tabgen {

struct NetworkOptions {
  // The text of the backbone's config.json.
  std::string backbone_config;
  // A safetensors checkpoint to adapt with LoRA. If empty, a new backbone is trained in full.
  std::filesystem::path pretrained;
  // Rank of the LoRA matrices, which every linear layer gets.
  int64_t lora_rank = 8;
  // At least one.
  std::vector<Slot> slots;
};

struct TrainOptions {
  // Decides the initial weights and the order of the rows.
  uint64_t seed = 0;
  // Training takes at most this many steps, and this long.
  int64_t steps = 0;
  absl::Duration max_time = absl::InfiniteDuration();
  int64_t batch_rows = 0;
  // The backbone's peak learning rate, and the embeddings' and the heads' as multiples of it.
  double learning_rate = 0;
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
