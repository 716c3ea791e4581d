// The pretrained model that a training job starts from.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "worker/codec/tokenizer.h"
#include "worker/jobs/task_context.h"

namespace tabgen {

// All empty for a backbone that is trained from scratch.
struct BaseModel {
  // Its commit on the Hub, if it came from there.
  std::string revision;
  // The text of its config.json.
  std::string config;
  std::optional<Tokenizer> tokenizer;
  std::vector<std::filesystem::path> weights;
};

// Opens the model in `folder`, or if that is empty, the one that the Hub has by `name`. One that
// is not supported is refused before its weights are downloaded.
absl::StatusOr<BaseModel> OpenBaseModel(const std::string& name, const std::string& folder,
                                        TaskContext& context);

}  // namespace tabgen
