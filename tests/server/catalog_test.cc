// Names, specs, paging, tenants, reports and deletion.
#include "server/catalog/collection.h"
#include "server/catalog/objects.h"
#include "server/catalog/reports.h"
#include "server/catalog/upload.h"
#include "server/queue/jobs.h"
#include "server/queue/task_objects.h"
#include "tests/server/queue_fixture.h"
#include "tests/services/s3_server.h"

namespace tabgen {
namespace {

using enum absl::StatusCode;
using CatalogTest = QueueTest;

TEST_F(CatalogTest, BadSpecsAreRefusedAndQueueNothing) {
  const std::vector<std::tuple<std::string, absl::StatusCode, std::string>> cases = {
      {"", kInvalidArgument, "must have one of"},
      {"profile { dataset: '$0' } sample {}", kInvalidArgument, "must have one of"},
      {"profile { dataset: 'bare' }", kInvalidArgument, "datasets/ID"},
      {"profile { dataset: 'datasets/nope' }", kNotFound, "datasets/nope"},
      {"train { dataset: '$0' model: 'models/../x' }", kInvalidArgument, "models/ID"},
      {"train { dataset: '$0' epochs: -1 }", kInvalidArgument, "epochs is -1"},
      {"train { dataset: '$0' learning_rate: nan }", kInvalidArgument, "learning_rate"},
      {"train { dataset: '$0' max_time { seconds: -5 } }", kInvalidArgument, "max_time"},
      {"train { dataset: '$0' } sample { model: 'models/x' }", kInvalidArgument, "own model"},
      {"train { dataset: '$0' } sample { rows: 0 }", kInvalidArgument, "between 1 and"},
      {"sample { model: 'models/x' rows: 10000000001 }", kInvalidArgument, "between 1 and"},
      {"sample { model: 'models/nope' }", kNotFound, "models/nope"}};
  for (const auto& [spec, code, text] : cases) {
    EXPECT_THAT(Create(spec), FailsWith(code, text)) << spec;
  }
  EXPECT_FALSE(TryClaim());
}

TEST_F(CatalogTest, ARepeatedRequestReturnsTheFirstJob) {
  const std::string spec = "train { dataset: '$0' } sample {}";
  const v1::Job job = Must(Create(spec, "r"));
  EXPECT_EQ(job.spec().train().model(), "models/" + std::string(IdOf(job.name())));
  EXPECT_EQ(Must(Create(spec, "r")).SerializeAsString(), job.SerializeAsString());
  EXPECT_NE(Must(Create(spec)).name(), job.name());
}

TEST_F(CatalogTest, AModelsNameIsHeldByItsJobAndThenByTheModel) {
  const std::string spec = "train { dataset: '$0' model: 'models/m' }";
  const std::string job = AddTraining();
  EXPECT_THAT(Create(spec), FailsWith(kAlreadyExists, job));
  ASSERT_OK(CancelJob(*storage_, {kTenant, job}));
  AddSample(1);
  const std::string first_key = Claim().sample().model_key();
  EXPECT_THAT(Create(spec), FailsWith(kAlreadyExists, "exists already"));
  ASSERT_OK(DeleteModel(*storage_, {kTenant, "models/m"}));
  AddSample(1);
  EXPECT_NE(Claim().sample().model_key(), first_key);
}

TEST_F(CatalogTest, PagesRunNewestFirstAndDoNotShift) {
  std::vector<std::string> expected = {dataset_};
  for (int i = 0; i < 5; ++i) expected.insert(expected.begin(), AddDataset().name());
  std::vector<std::string> listed;
  PageRequest request = {.tenant = kTenant, .size = 2};
  do {
    const auto page = Must(kDatasets.List(database(), request));
    ASSERT_EQ(page.items.size(), 2);
    for (const v1::Dataset& dataset : page.items) listed.push_back(dataset.name());
    request.token = page.next_token;
    AddDataset();
    ASSERT_OK(DeleteDataset(*storage_, {kTenant, listed.back()}));
  } while (!request.token.empty());
  EXPECT_EQ(listed, expected);
  EXPECT_THAT(kDatasets.List(database(), {kTenant, 0, "junk"}),
              FailsWith(kInvalidArgument, "page_token"));
  EXPECT_THAT(kDatasets.List(database(), {kTenant, -1}), FailsWith(kInvalidArgument, "page_size"));
}

TEST_F(CatalogTest, TenantsDoNotSeeEachOther) {
  const std::string theirs = AddDataset("other").name();
  EXPECT_THAT(kDatasets.Get(database(), {kTenant, theirs}), FailsWith(kNotFound, theirs));
  EXPECT_THAT(Create("profile { dataset: '" + theirs + "' }"), FailsWith(kNotFound, theirs));
  EXPECT_THAT(CancelJob(*storage_, {"other", AddProfile()}), FailsWith(kNotFound, "jobs/"));
  EXPECT_EQ(Must(kDatasets.List(database(), {kTenant})).items.size(), 1);
  EXPECT_EQ(StoredFiles(role::kDataset), 1);
}

TEST_F(CatalogTest, DeletingADatasetCancelsOnlyTheJobsThatStillNeedIt) {
  const std::string sampling = AddTraining("sample {}");
  ASSERT_OK(Succeed(Claim()));
  const std::string profiling = AddProfile();
  ASSERT_OK(DeleteDataset(*storage_, {kTenant, dataset_}));
  EXPECT_THAT(Job(profiling).failure().message(), testing::HasSubstr(dataset_ + " was deleted"));
  EXPECT_EQ(Job(sampling).state(), v1::JOB_STATE_QUEUED);
  EXPECT_EQ(StoredFiles(role::kDataset), 0);
  EXPECT_THAT(DeleteDataset(*storage_, {kTenant, dataset_}), FailsWith(kNotFound, dataset_));
}

TEST_F(CatalogTest, DeletingAJobRemovesItsRowsAndReportButNotItsModel) {
  const std::string job = AddTraining("sample {}");
  ASSERT_OK(Succeed(Claim()));
  ASSERT_OK(Succeed(Claim()));
  ASSERT_OK(DeleteJob(*storage_, {kTenant, job}));
  EXPECT_EQ(StoredFiles(role::kRows) + StoredFiles(role::kReport), 0);
  EXPECT_FALSE(TryClaim());

  const std::string sample = AddSample(1);
  EXPECT_EQ(Must(Read(Claim(), v1::OBJECT_ROLE_MANIFEST)), "manifest");
  ASSERT_OK(DeleteModel(*storage_, {kTenant, "models/m"}));
  EXPECT_EQ(Job(sample).state(), v1::JOB_STATE_CANCELLED);
  EXPECT_EQ(StoredFiles(role::kManifest) + StoredFiles(role::kWeights), 0);
}

TEST_F(CatalogTest, WhatWasAbandonedIsCollectedAfterADay) {
  const auto header = FromText<v1::UploadHeader>("file_name: 't.csv' request_id: 'r'");
  Upload upload = Must(Upload::Begin(*storage_, tenant(), header));
  ASSERT_OK(upload.Append("saved"));
  ASSERT_OK(upload.Save());
  // As if the server had crashed: this draft is neither attached nor given up.
  const auto draft = Must(Draft::Begin(*storage_, kTenant, role::kDataset, "crashed"));
  ASSERT_OK(draft->Append("draft"));
  ASSERT_OK(draft->Seal());
  for (const int files : {3, 1}) {
    now_ += absl::Hours(13);
    ASSERT_OK(ForgetAbandonedUploads(database()));
    EXPECT_EQ(StoredFiles(role::kDataset), files);
  }
  EXPECT_EQ(Must(UploadOffset(database(), kTenant, "r")), 0);
}

TEST_F(CatalogTest, WhatALateWorkerWritesAfterADeletionIsRemoved) {
  AddTraining();
  v1::WriteObjectRequest header;
  *header.mutable_lease() = Claim().lease();
  header.set_role(v1::OBJECT_ROLE_WEIGHTS);
  header.set_size_bytes(4);
  auto late = std::make_optional(Must(TaskOutput::Begin(*storage_, header)));
  ASSERT_OK(DeleteDataset(*storage_, {kTenant, dataset_}));
  // So late that the ledger has forgotten the write.
  now_ += absl::Hours(25);
  ASSERT_OK(CollectGarbage(*storage_));
  ASSERT_OK(late->Append("late"));
  EXPECT_FALSE(late->Commit().ok());
  late.reset();
  ASSERT_OK(CollectGarbage(*storage_));
  EXPECT_THAT(ListFiles(options_.store), testing::IsEmpty());
}

TEST_F(CatalogTest, AJobsResultsExpireButNotItsModel) {
  policy_ =
      Must(Policy::Parse(R"({"tenants": [{"name": "default", "result_lifetime": "7200s"}]})"));
  const std::string ended = AddTraining("sample { rows: 1 }");
  while (const auto task = TryClaim()) ASSERT_OK(Succeed(*task));
  const std::string waiting = AddProfile();
  EXPECT_EQ(Job(ended).expire_time().seconds() - Job(ended).end_time().seconds(), 7200);
  for (const int files : {2, 0}) {
    now_ += absl::Minutes(61);
    ASSERT_OK(DeleteExpiredJobs(database()));
    EXPECT_EQ(StoredFiles(role::kRows) + StoredFiles(role::kReport), files);
  }
  EXPECT_THAT(kJobs.Get(database(), {kTenant, ended}), FailsWith(kNotFound, ended));
  EXPECT_EQ(Job(waiting).state(), v1::JOB_STATE_QUEUED);
  EXPECT_EQ(StoredFiles(role::kWeights), 1);
}

TEST_F(CatalogTest, ANewerStreamTakesOverAnUpload) {
  auto header = FromText<v1::UploadHeader>("file_name: 't.csv' request_id: 'r'");
  Upload older = Must(Upload::Begin(*storage_, tenant(), header));
  ASSERT_OK(older.Append("abcd"));
  ASSERT_OK(older.Save());
  header.set_offset(2);
  Upload newer = Must(Upload::Begin(*storage_, tenant(), header));
  ASSERT_OK(older.Append("late"));
  EXPECT_THAT(older.Save(), FailsWith(kAborted, "taken over"));
  ASSERT_OK(newer.Append("cdef"));
  dataset_ = Must(newer.Complete()).name();
  AddProfile();
  EXPECT_EQ(Must(Read(Claim(), v1::OBJECT_ROLE_DATASET)), "abcdef");
}

TEST_F(CatalogTest, AReportsDependenciesComeInPages) {
  const std::string name = ReportNameOf(AddProfile());
  v1::Report report;
  for (int i = 0; i < 2500; ++i) {
    report.mutable_profile()->add_dependencies()->set_rhs(std::to_string(i) +
                                                          std::string(2000, ' '));
  }
  const v1::Task task = Claim();
  ASSERT_OK(Write(task, v1::OBJECT_ROLE_REPORT, report.SerializeAsString()));
  EXPECT_THAT(GetReport(*storage_, kTenant, name), FailsWith(kNotFound, name));
  ASSERT_OK(Finish(task, "success {}"));
  EXPECT_EQ(Must(GetReport(*storage_, kTenant, name)).profile().dependencies_size(), 1000);

  v1::ListDependenciesRequest request;
  request.set_parent(name);
  request.set_page_size(1'000'000);
  int next = 0;
  do {
    const auto page = Must(ListDependencies(*storage_, kTenant, request));
    EXPECT_LT(page.ByteSizeLong(), 4 << 20);
    for (const v1::Dependency& found : page.dependencies())
      ASSERT_EQ(std::stoi(found.rhs()), next++);
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  EXPECT_EQ(next, 2500);
}

}  // namespace
}  // namespace tabgen
