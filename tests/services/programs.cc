#include "tests/services/programs.h"

#include "absl/strings/str_cat.h"

#include "tests/services/host.h"

namespace tabgen {
namespace {

Arguments Command(std::string_view program) {
  return {"env", "SPDLOG_LEVEL=info", "AWS_EC2_METADATA_DISABLED=true",
          absl::StrCat("TABGEN_WORKER_TOKEN=", kWorkerToken), BuiltPath(program)};
}

}  // namespace

Arguments ServerCommand(const std::filesystem::path& data_dir, int port) {
  return Command("bin/tabgen-server") + Arguments{"--data-dir", data_dir, "--workers=0",
                                                  absl::StrCat("--listen=127.0.0.1:", port),
                                                  "--metrics-listen=127.0.0.1:0"};
}

Arguments FakeWorkerCommand(const std::string& server, const FakeWork& work) {
  return Command("test/fake_worker") +
         Arguments{server, absl::StrCat(absl::ToInt64Milliseconds(work.step_time)),
                   absl::StrCat(work.chunk_rows), absl::StrCat(work.chunks_in_shard)};
}

}  // namespace tabgen
