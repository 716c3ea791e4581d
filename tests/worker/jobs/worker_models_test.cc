// Where a worker finds base models, and which trained ones it keeps loaded.
#include "tests/status_testing.h"
#include "tests/temp_folder.h"
#include "tests/worker/jobs/memory_task_context.h"
#include "worker/jobs/train_job.h"
#include "worker/jobs/warm_models.h"
#include "worker/jobs/worker_base_models.h"

namespace tabgen {
namespace {

class WorkerBaseModelsTest : public testing::Test {
 protected:
  // Returns the config.json that the training finds.
  absl::StatusOr<std::string> Train() {
    std::string config;
    const auto train = [&](const v1::TrainTask& placed) {
      folder_ = placed.base_model_folder();
      if (!folder_.empty()) config = FileContents(folder_ / "config.json");
      return v1::TaskSuccess();
    };
    RETURN_IF_ERROR(
        WithBaseModelFolder(task_, "owner/usual", root_.path() / "models", context_, train)
            .status());
    return config;
  }

  const TempFolder root_;
  v1::TrainTask task_;
  MemoryTaskContext context_;
  std::filesystem::path folder_;
};

TEST_F(WorkerBaseModelsTest, ANameFindsOnlyWhatIsInTheModelFolder) {
  root_.Write("models/owner/usual/config.json", "usual");
  root_.Write("models/named/config.json", "named");
  const std::string outside = root_.Write("outside/config.json", "outside").parent_path();
  task_.set_base_model_folder(outside);
  for (const auto& [name, config] : std::map<std::string, std::string>{
           {"", "usual"}, {"named", "named"}, {"other", ""}, {"../outside", ""}, {outside, ""}}) {
    task_.mutable_spec()->set_base_model(name);
    EXPECT_EQ(Train().value(), config) << name;
  }
}

TEST_F(WorkerBaseModelsTest, UploadedFilesLastForTheTrainingAndNeedKnownNames) {
  context_.indexed[v1::OBJECT_ROLE_BASE_MODEL_FILE] = {"uploaded", "stray"};
  task_.add_base_model_files()->set_file_name("config.json");
  EXPECT_EQ(Train().value(), "uploaded");
  EXPECT_FALSE(exists(folder_));
  task_.add_base_model_files()->set_file_name("model/../../a.safetensors");
  EXPECT_THAT(Train(), FailsWith(absl::StatusCode::kInvalidArgument, "no part of a base model"));
}

TEST(WarmModelsTest, TheLeastRecentlyUsedGoesWhenTheBudgetIsSpent) {
  MemoryTaskContext context;
  context.objects[v1::OBJECT_ROLE_DATASET] = "a,b\n1,x\n2,y\n";
  v1::TrainTask task;
  task.mutable_dataset()->set_file_name("table.csv");
  task.mutable_spec()->set_recipe("fast");
  task.mutable_spec()->set_epochs(1);
  ASSERT_OK(RunTrainJob(task, {}, context));
  WarmModels models({}, 2 * (context.objects[v1::OBJECT_ROLE_MANIFEST].size() +
                             context.objects[v1::OBJECT_ROLE_WEIGHTS].size()));
  for (const char* key : {"a", "b", "a", "c"}) ASSERT_OK(models.Load(key, context));

  MemoryTaskContext no_files;
  EXPECT_OK(models.Load("a", no_files));
  EXPECT_OK(models.Load("c", no_files));
  EXPECT_THAT(models.Load("b", no_files), FailsWith(absl::StatusCode::kNotFound, "no such"));
}

}  // namespace
}  // namespace tabgen
