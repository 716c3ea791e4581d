// Drives a whole job with the client library: uploads a table, trains on it and prints rows.
#include <cstdint>
#include <cstdlib>
#include <iostream>

#include "client/library/client.h"
#include "core/status_macros.h"

namespace {

namespace v1 = tabgen::v1;

absl::Status Synthesize(const char* server, const char* path) {
  tabgen::Client client({.channel = {.address = server}});
  ASSIGN_OR_RETURN(tabgen::InputFile file, tabgen::InputFile::Open(path));
  ASSIGN_OR_RETURN(const v1::Dataset dataset,
                   client.UploadDataset(file, v1::ReadOptions(), [](int64_t /*bytes*/) {}));

  v1::JobSpec spec;
  spec.mutable_train()->set_dataset(dataset.name());
  spec.mutable_train()->set_recipe("fast");
  spec.mutable_sample()->set_rows(100);
  ASSIGN_OR_RETURN(const v1::Job job, client.CreateJob(spec));

  // The stream waits for the training, and ends with the job's error if that fails.
  v1::StreamRowsRequest request;
  request.set_name(job.name());
  request.set_format(v1::ROW_FORMAT_CSV);
  return client.StreamRows(request, [](const v1::StreamRowsResponse& rows) {
    std::cout << rows.data() << std::flush;
    return std::cout ? absl::OkStatus() : absl::DataLossError("cannot write standard output");
  });
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: tabgen-example HOST:PORT TABLE\n";
    return EXIT_FAILURE;
  }
  const absl::Status status = Synthesize(argv[1], argv[2]);
  if (!status.ok()) std::cerr << "error: " << status.message() << "\n";
  return status.ok() ? EXIT_SUCCESS : EXIT_FAILURE;
}
