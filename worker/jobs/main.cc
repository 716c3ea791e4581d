// tabgen-worker: takes training, sampling and profiling tasks from a server.

#include <algorithm>
#include <csignal>
#include <exception>
#include <iostream>
#include <random>
#include <string>
#include <thread>

#include "CLI/CLI.hpp"
#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "spdlog/spdlog.h"

#include "core/logging.h"
#include "core/status_macros.h"
#include "worker/jobs/cpu_quota.h"
#include "worker/jobs/process_tuning.h"
#include "worker/jobs/profile_job.h"
#include "worker/jobs/sample_job.h"
#include "worker/jobs/train_job.h"
#include "worker/jobs/worker.h"

namespace tabgen {
namespace {

struct Flags {
  std::string server;
  std::string id = absl::StrCat("worker-", absl::Hex(std::random_device()()));
  std::string device = "auto";
  std::string precision = "auto";
  std::string checkpoint_every = absl::FormatDuration(WorkerSettings().checkpoint_every);
  int share = 1;
};

void AddFlags(CLI::App& app, Flags& flags) {
  app.set_version_flag("--version", TABGEN_VERSION);
  app.add_option("--server", flags.server, "The server to work for, as HOST:PORT")->required();
  app.add_option("--id", flags.id, "This worker's name in the server's logs");
  app.option_defaults()->always_capture_default();
  app.add_option("--device", flags.device, "auto, cpu or cuda:N")->envname("TABGEN_DEVICE");
  app.add_option("--precision", flags.precision, "auto, bf16 or fp32")->envname("TABGEN_PRECISION");
  app.add_option("--checkpoint-every", flags.checkpoint_every, "Time between checkpoints")
      ->envname("TABGEN_CHECKPOINT_EVERY");
  app.add_option("--share", flags.share, "How many workers share this machine's cores")
      ->check(CLI::PositiveNumber);
}

absl::StatusOr<WorkerSettings> ReadSettings(const Flags& flags) {
  WorkerSettings settings;
  if (!absl::ParseDuration(flags.checkpoint_every, &settings.checkpoint_every)) {
    return absl::InvalidArgumentError("--checkpoint-every takes a duration, such as 30s or 5m");
  }
  ASSIGN_OR_RETURN(settings.compute, ChooseCompute(flags.device, flags.precision));
  return settings;
}

absl::Status Serve(const Flags& flags) {
  // Blocked before any thread starts, so that only the thread that waits for them gets them.
  sigset_t stop_signals;
  sigemptyset(&stop_signals);
  sigaddset(&stop_signals, SIGTERM);
  sigaddset(&stop_signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &stop_signals, nullptr);

  ASSIGN_OR_RETURN(const WorkerSettings settings, ReadSettings(flags));
  SetThreadCount(std::max(1, UsableCores() / flags.share));
  spdlog::info("{} works for {} on {} with {} threads", flags.id, flags.server,
               settings.compute.Name(), ThreadCount());

  SampleJobRunner sampler(settings.compute);
  Worker worker({.server = flags.server, .id = flags.id, .compute = settings.compute.Name()},
                [&](const v1::Task& task, TaskContext& context) {
                  if (task.has_sample()) return sampler.Run(task.sample(), context);
                  const absl::Cleanup release = ReleaseFreeMemory;
                  return task.has_train() ? RunTrainJob(task.train(), settings, context)
                                          : RunProfileJob(task.profile(), context);
                });
  const std::jthread lanes([&] { worker.Run(); });
  int signal = 0;
  sigwait(&stop_signals, &signal);
  worker.Stop();
  return absl::OkStatus();
}

}  // namespace
}  // namespace tabgen

int main(int argc, char** argv) try {
  tabgen::TuneProcess();
  CLI::App app("Trains and samples models for a tabgen server.", "tabgen-worker");
  tabgen::Flags flags;
  tabgen::AddFlags(app, flags);
  CLI11_PARSE(app, argc, argv);
  tabgen::StartLogging("tabgen-worker");
  const absl::Status status = tabgen::Serve(flags);
  if (!status.ok()) std::cerr << "tabgen-worker: " << status.message() << '\n';
  return status.ok() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "tabgen-worker: " << error.what() << '\n';
  return 1;
}
