// The kinds of task, as the server and the workers name them in flags, logs and metrics.
#pragma once

#include <array>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"

#include "tabgen/v1/worker_service.pb.h"

namespace tabgen {

inline constexpr std::array kTaskKinds = {v1::TASK_KIND_PROFILE, v1::TASK_KIND_TRAIN,
                                          v1::TASK_KIND_SAMPLE, v1::TASK_KIND_IMPUTE,
                                          v1::TASK_KIND_EVALUATE};

// Such as `train`.
inline std::string KindName(v1::TaskKind kind) {
  return absl::AsciiStrToLower(absl::StripPrefix(v1::TaskKind_Name(kind), "TASK_KIND_"));
}

}  // namespace tabgen
