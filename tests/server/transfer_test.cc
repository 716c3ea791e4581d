// Models that move between installations, and files that come from buckets and go to them.
#include "absl/strings/str_cat.h"

#include "tests/e2e/process.h"
#include "tests/server/server_fixture.h"
#include "tests/services/s3_server.h"

namespace tabgen {
namespace {

using enum absl::StatusCode;
using testing::ElementsAre;

class ModelTransferTest : public ServerTest {
 protected:
  // Leaves an export in `request_`, and an empty installation.
  ModelTransferTest() {
    request_.set_name("models/moved");
    for (const auto& piece : Must(Collect(&Models::ExportModel, Name(RunJob().model())))) {
      if (piece.has_package()) *request_.mutable_package() = piece.package();
      *request_.mutable_data() += piece.data();
    }
    options_.storage = NewStorage(other_);
    Restart();
  }

  absl::Status Import() { return Send(&Models::ImportModel, {request_}).status(); }

  const TempFolder other_;
  v1::ImportModelRequest request_;
};

TEST_F(ModelTransferTest, AnImportedModelSamplesFromTheSameFiles) {
  ASSERT_OK(Import());
  ASSERT_OK(Import());
  ASSERT_OK(Call(&Jobs::CreateJob, Text{"spec { sample { model: 'models/moved' } }"}));
  const v1::Task shard = Must(Claim());
  EXPECT_EQ(shard.sample().end_row(), 3);
  EXPECT_EQ(Must(Read(shard, v1::OBJECT_ROLE_MANIFEST)).at(0).data(), "manifest");
  EXPECT_EQ(Must(Read(shard, v1::OBJECT_ROLE_WEIGHTS)).at(0).data(), "weights");

  // Other files cannot take its name.
  request_.mutable_package()->mutable_weights()->Swap(
      request_.mutable_package()->mutable_manifest());
  request_.set_data("weightsmanifest");
  EXPECT_THAT(Import(), FailsWith(kAlreadyExists, "models/moved"));
}

TEST_F(ModelTransferTest, ADamagedOrForbiddenImportCreatesNothing) {
  for (const char* data : {"manifestweightz", "manifestweight", ""}) {
    request_.set_data(data);
    EXPECT_THAT(Import(), FailsWith(kDataLoss, "checksums")) << data;
  }
  request_.set_data("manifestweights!");
  EXPECT_THAT(Import(), FailsWith(kInvalidArgument, "longer"));
  request_.mutable_package()->mutable_summary()->clear_shard_rows();
  EXPECT_THAT(Import(), FailsWith(kInvalidArgument, "shard_rows"));
  request_.set_name("models/../x");
  EXPECT_THAT(Import(), FailsWith(kInvalidArgument, "models/ID"));
  AllowAnyone("");
  EXPECT_THAT(Import(), FailsWith(kPermissionDenied, "may_upload_models"));
  EXPECT_EQ(Must(Call(&Models::ListModels, {})).models_size(), 0);
  Await([&] { return ListFiles(options_.storage.store).empty(); }, "the files to be collected");
}

class BucketTest : public ServerTest {
 protected:
  BucketTest() {
    // The operator has made the mistake of allowing a folder that holds the store.
    options_.storage.store = bucket_.Url("out/store");
    AllowAnyone(absl::StrCat(R"(, "readable_buckets": [")", bucket_.Url("in"),
                             R"("], "writable_buckets": [")", bucket_.Url("out"), R"("])"));
  }

  absl::StatusOr<v1::ImportDatasetResponse> Import(const std::string& key) {
    return Call(&Datasets::ImportDataset, Text{"source: '" + bucket_.Address(key) + "'"});
  }

  absl::Status Export(const std::string& job, const std::string& key) {
    const Text request = {"name: '" + job + "' destination: '" + bucket_.Address(key) + "'"};
    return Collect(&Jobs::ExportRows, request).status();
  }

  const BucketFolder bucket_ = NewBucketFolder();
  const ObjectStore files_ = Must(ObjectStore::Open(bucket_.Url("")));
};

TEST_F(BucketTest, ADatasetIsCopiedOnlyFromAnAllowedFolder) {
  for (const char* key : {"in/t.csv", "inner/t.csv", "out/t.csv"}) {
    const auto writer = Must(files_.Create(key));
    ASSERT_OK(writer->Append("a\n1\n"));
    ASSERT_OK(writer->Publish());
  }
  const v1::Dataset dataset = Must(Import("in/t.csv")).dataset();
  EXPECT_EQ(dataset.file_name(), "t.csv");
  ASSERT_OK(files_.Delete("in/t.csv"));
  ASSERT_OK(Call(&Jobs::CreateJob, Text{"spec { train { dataset: '" + dataset.name() + "' } }"}));
  EXPECT_EQ(Must(Read(Must(Claim()), v1::OBJECT_ROLE_DATASET)).at(0).data(), "a\n1\n");

  EXPECT_THAT(Import("in/t.csv"), FailsWith(kNotFound, "t.csv"));
  EXPECT_THAT(Import("inner/t.csv"), FailsWith(kPermissionDenied, "readable_buckets"));
  EXPECT_THAT(Import("out/t.csv"), FailsWith(kPermissionDenied, "readable_buckets"));
  EXPECT_THAT(Import("in/../out/t.csv"), FailsWith(kInvalidArgument, "not an object key"));
  const Text local = {"source: '" + folder_.Write("t.csv", "a\n1\n").string() + "'"};
  EXPECT_THAT(Call(&Datasets::ImportDataset, local), FailsWith(kPermissionDenied, "no bucket"));
  EXPECT_EQ(DatasetCount(), 1);
}

TEST_F(BucketTest, RowsAreWrittenWholeAndOnlyToAnAllowedFolder) {
  const v1::Job job = RunJob();
  ASSERT_OK(Export(job.name(), "out/rows/all.csv"));
  std::string rows;
  ASSERT_OK(files_.Read("out/rows/all.csv", AppendTo(rows)));
  EXPECT_EQ(rows, "n\n0\n1\n2\n");

  EXPECT_THAT(Export(job.name(), "in/a.csv"), FailsWith(kPermissionDenied, "writable_buckets"));
  EXPECT_THAT(Export(job.name(), "out/store/a.csv"), FailsWith(kPermissionDenied, "no bucket"));
  EXPECT_THAT(Export(job.name(), "out/rows/a.doc"), FailsWith(kInvalidArgument, "a.doc"));

  const Text sample = {"spec { sample { model: '" + job.model() + "' } }"};
  const std::string cut_short = Must(Call(&Jobs::CreateJob, sample)).job().name();
  ASSERT_OK(Call(&Workers::CommitRows, NumberedRows(Must(Claim()), 0, 2)));
  ASSERT_OK(Call(&Jobs::CancelJob, Name(cut_short)));
  EXPECT_THAT(Export(cut_short, "out/rows/some.csv"), FailsWith(kCancelled, "cancelled"));
  EXPECT_THAT(ListFiles(bucket_.Url("out/rows")), ElementsAre("all.csv"));
}

}  // namespace
}  // namespace tabgen
