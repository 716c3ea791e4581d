#include "worker/jobs/base_model.h"

#include <fstream>
#include <iterator>

#include "core/status_macros.h"
#include "worker/codec/tokenizer.h"
#include "worker/jobs/hub.h"
#include "worker/jobs/training_data.h"

namespace tabgen {

absl::StatusOr<BaseModel> PrepareBaseModel(const Recipe& recipe, const v1::TrainTask& task,
                                           const RowCodec& codec, TableSize table,
                                           TaskContext& context) {
  const v1::TrainSpec& spec = task.spec();
  BaseModel base;
  if (recipe.base_model.empty()) {
    base.network = {.backbone_config = recipe.new_backbone(table),
                    .slots = DescribeSlots(codec, /*tokenizer=*/nullptr)};
    ASSIGN_OR_RETURN(base.shape, ReadBackboneShape(base.network.backbone_config));
    return base;
  }

  base.name = spec.base_model().empty() ? recipe.base_model : spec.base_model();
  const std::string source =
      task.base_model_folder().empty() ? base.name : task.base_model_folder();
  ASSIGN_OR_RETURN(const BaseModelFiles files,
                   FetchBaseModel(source, /*revision=*/"", [&](int64_t done, int64_t total) {
                     context.SetPhase(v1::PHASE_DOWNLOADING, done, total);
                     return context.Tick();
                   }));
  context.SetPhase(v1::PHASE_LOADING);
  base.revision = files.revision;
  std::ifstream config(files.folder / "config.json");
  base.network.backbone_config.assign(std::istreambuf_iterator(config), {});
  ASSIGN_OR_RETURN(base.shape, ReadBackboneShape(base.network.backbone_config));
  ASSIGN_OR_RETURN(const Tokenizer tokenizer, Tokenizer::Load(files.folder / "tokenizer.json"));
  base.network.pretrained = files.folder / "model.safetensors";
  base.network.slots = DescribeSlots(codec, &tokenizer);
  if (spec.lora_rank() > 0) base.network.lora_rank = spec.lora_rank();
  return base;
}

}  // namespace tabgen
