// fake_worker SERVER STEP_MILLISECONDS CHUNK_ROWS CHUNKS_IN_SHARD: the real lease loop, with fake
// pipelines. It runs until it is killed.
#include <cstdlib>
#include <iostream>

#include "core/channel.h"
#include "core/logging.h"
#include "tests/services/fake_pipelines.h"
#include "worker/jobs/lease/worker.h"

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv, argv + argc);
  const tabgen::FakeWork work = {.step_time = absl::Milliseconds(std::stoi(arguments.at(2))),
                                 .chunk_rows = std::stoi(arguments.at(3)),
                                 .chunks_in_shard = std::stoi(arguments.at(4))};
  const char* token = std::getenv("TABGEN_WORKER_TOKEN");
  const tabgen::ChannelOptions server = {.address = arguments.at(1),
                                         .token = token == nullptr ? "" : token};
  tabgen::StartLogging("fake_worker", "text");
  tabgen::Worker({.id = tabgen::NewRequestId(),
                  .compute = "cpu/fake",
                  .kinds = {tabgen::v1::TASK_KIND_TRAIN, tabgen::v1::TASK_KIND_SAMPLE}},
                 std::bind_front(tabgen::RunFakeTask, work))
      .Run(tabgen::OpenChannel(server).value());
} catch (const std::exception& error) {
  std::cerr << "fake_worker: " << error.what() << '\n';
  return EXIT_FAILURE;
}
