#include "worker/jobs/base_model.h"

#include <fstream>
#include <iterator>
#include <utility>

#include "core/status_macros.h"
#include "worker/engine/backbone_config.h"
#include "worker/jobs/hub.h"

namespace tabgen {

absl::StatusOr<BaseModel> OpenBaseModel(const std::string& name, const std::string& folder,
                                        TaskContext& context) {
  BaseModel base;
  if (name.empty()) return base;
  const auto read_description = [&](const std::filesystem::path& files) -> absl::Status {
    std::ifstream config(files / "config.json");
    base.config.assign(std::istreambuf_iterator(config), {});
    RETURN_IF_ERROR(ReadBackboneShape(base.config).status());
    ASSIGN_OR_RETURN(base.tokenizer, Tokenizer::Load(files / "tokenizer.json"));
    return absl::OkStatus();
  };
  const auto report = [&](int64_t done, int64_t total) {
    context.SetPhase(v1::PHASE_DOWNLOADING, done, total);
    return context.Tick();
  };
  ASSIGN_OR_RETURN(BaseModelFiles files,
                   FetchBaseModel(folder.empty() ? name : folder, report, read_description));
  context.SetPhase(v1::PHASE_LOADING);
  base.revision = std::move(files.revision);
  base.weights = std::move(files.weights);
  return base;
}

}  // namespace tabgen
