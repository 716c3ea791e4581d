// What a training job starts from.
#pragma once

#include <string>

#include "absl/status/statusor.h"

#include "tabgen/v1/worker_service.pb.h"
#include "worker/codec/row_codec.h"
#include "worker/engine/train_options.h"
#include "worker/jobs/recipe.h"
#include "worker/jobs/task_context.h"

namespace tabgen {

struct BaseModel {
  // Both are empty for a backbone that is trained from scratch.
  std::string name;
  std::string revision;
  NetworkOptions network;
  BackboneShape shape;
};

// Fetches the pretrained model that the spec or else the recipe names, or has the recipe size a new
// backbone, and gives it a slot for each of the codec's predicted columns.
absl::StatusOr<BaseModel> PrepareBaseModel(const Recipe& recipe, const v1::TrainTask& task,
                                           const RowCodec& codec, TableSize table,
                                           TaskContext& context);

}  // namespace tabgen
