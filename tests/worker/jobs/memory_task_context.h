// A task's context that keeps everything in memory, so that a pipeline runs without a server.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/row_chunk.h"
#include "core/status_macros.h"
#include "worker/jobs/task_context.h"

namespace tabgen {

struct MemoryTaskContext final : TaskContext {
  using TaskContext::Read;

  absl::StatusOr<std::string> Read(v1::ObjectRole role, int64_t index) override {
    if (indexed.contains(role)) return indexed.at(role).at(index);
    if (!objects.contains(role)) return absl::NotFoundError("no such object");
    return objects.at(role);
  }

  absl::Status Write(v1::ObjectRole role, std::string_view contents) override {
    objects[role] = contents;
    return absl::OkStatus();
  }

  absl::Status CommitRows(int64_t row_offset, int64_t /*row_count*/, std::string chunk) override {
    ASSIGN_OR_RETURN(
        const std::string text,
        ConvertRowChunk(chunk, {.format = v1::ROW_FORMAT_CSV, .starts_file = row_offset == 0}));
    csv += text;
    return absl::OkStatus();
  }

  void SetProgress(const v1::Progress& /*progress*/) override {}
  void AddValidation(const v1::Validation& validation) override {
    validations.push_back(validation);
  }
  absl::Status Tick() override { return on_tick(); }

  std::map<v1::ObjectRole, std::string> objects;
  // The objects of roles that have several.
  std::map<v1::ObjectRole, std::vector<std::string>> indexed;
  // The rows that were committed.
  std::string csv;
  std::vector<v1::Validation> validations;
  std::function<absl::Status()> on_tick = absl::OkStatus;
};

}  // namespace tabgen
