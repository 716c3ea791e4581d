// Finds the base models that do not come from the hub.
#pragma once

#include <filesystem>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

#include "tabgen/v1/worker_service.pb.h"
#include "worker/jobs/task_context.h"

namespace tabgen {

using Training = absl::FunctionRef<absl::StatusOr<v1::TaskSuccess>(const v1::TrainTask&)>;

// Calls `train` with the task's `base_model_folder` set: to a temporary folder with the files that
// the caller uploaded, or else to the one in `model_folder` that has the base model's name, or else
// to nothing. `default_name` is the base model of the task's recipe.
absl::StatusOr<v1::TaskSuccess> WithBaseModelFolder(v1::TrainTask task,
                                                    std::string_view default_name,
                                                    const std::filesystem::path& model_folder,
                                                    TaskContext& context, Training train);

}  // namespace tabgen
