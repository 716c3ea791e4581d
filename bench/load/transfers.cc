#include <string>

#include "bench/load/scenarios.h"
#include "tabgen/v1/dataset_service.grpc.pb.h"
#include "tabgen/v1/job_service.grpc.pb.h"

namespace tabgen {
namespace {

// Memory counts as constant if the last nine tenths of a transfer add less than this to its peak.
constexpr double kMostGrowthMebibytes = 64;

void AddMemory(double early, double late, Figures& figures) {
  figures.Add("server's peak memory after a tenth, MiB", early);
  figures.Add("server's peak memory at the end, MiB", late, early + kMostGrowthMebibytes);
}

}  // namespace

void LongUpload(Installation& service, Figures& figures) {
  constexpr int kMebibytes = 2048;
  grpc::ClientContext context;
  v1::UploadDatasetResponse response;
  const auto channel = service.NewChannel();
  const auto writer = v1::DatasetService::Stub(channel).UploadDataset(&context, &response);
  v1::UploadDatasetRequest request;
  request.mutable_header()->set_file_name("large.csv");
  request.mutable_header()->set_size_bytes(int64_t{kMebibytes} << 20);
  request.set_data(std::string(1 << 20, 'x'));
  double early = 0;
  for (int sent = 0; sent < kMebibytes && writer->Write(request); ++sent) {
    request.clear_header();
    if (sent == kMebibytes / 10) early = service.PeakMebibytes();
  }
  writer->WritesDone();
  Require(writer->Finish());
  AddMemory(early, service.PeakMebibytes(), figures);
}

void LongStream(Installation& service, Figures& figures) {
  constexpr int64_t kRows = 50'000'000;
  const Process worker = service.StartWorker();
  v1::StreamRowsRequest request;
  request.set_name(service.QueueSample(kRows));
  request.set_format(v1::ROW_FORMAT_CSV);
  grpc::ClientContext context;
  const auto channel = service.NewChannel();
  const auto reader = v1::JobService::Stub(channel).StreamRows(&context, request);
  int64_t rows = 0;
  double early = 0;
  for (v1::StreamRowsResponse response; reader->Read(&response);) {
    rows += response.row_count();
    if (rows <= kRows / 10) early = service.PeakMebibytes();
  }
  Require(reader->Finish());
  if (rows != kRows) throw std::runtime_error("the stream ended early");
  AddMemory(early, service.PeakMebibytes(), figures);
}

}  // namespace tabgen
