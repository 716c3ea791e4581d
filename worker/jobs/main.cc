// tabgen-worker: takes tasks from a server.

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <exception>
#include <filesystem>
#include <iostream>
#include <map>
#include <memory>
#include <random>
#include <string>
#include <thread>

#include "CLI/CLI.hpp"
#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "spdlog/spdlog.h"

#include "core/channel.h"
#include "core/cpu_quota.h"
#include "core/logging.h"
#include "core/metrics_endpoint.h"
#include "core/status_macros.h"
#include "worker/engine/compute.h"
#include "worker/jobs/evaluate_job.h"
#include "worker/jobs/lease/worker.h"
#include "worker/jobs/process_tuning.h"
#include "worker/jobs/profile_job.h"
#include "worker/jobs/recipe.h"
#include "worker/jobs/sample_job.h"
#include "worker/jobs/train_job.h"
#include "worker/jobs/worker_base_models.h"

namespace tabgen {
namespace {

struct Flags {
  ChannelOptions server;
  WorkerOptions worker = {.id = absl::StrCat("worker-", absl::Hex(std::random_device()()))};
  std::string token_file;
  std::string device = "auto";
  std::string precision = "auto";
  std::string checkpoint_every = absl::FormatDuration(WorkerSettings().checkpoint_every);
  int share = 1;
  size_t warm_bytes = 256 << 20;
  std::filesystem::path model_folder;
  std::string metrics_listen;
  std::string log_format = "text";
};

void AddServerFlags(CLI::App& app, Flags& flags) {
  ChannelOptions& server = flags.server;
  app.add_option("--server", server.address, "The server to work for")
      ->type_name("HOST:PORT")
      ->required();
  app.add_option("--token-file", flags.token_file,
                 "File with the workers' token [default: the variable TABGEN_WORKER_TOKEN]")
      ->type_name("FILE");
  app.add_flag("--tls", server.tls, "Connect with TLS, and trust the system's authorities");
  app.add_option("--tls-ca", server.tls_files.authority, "Connect with TLS, and trust these")
      ->type_name("FILE");
  app.add_option("--tls-cert", server.tls_files.certificate, "This worker's certificate")
      ->type_name("FILE");
  app.add_option("--tls-key", server.tls_files.key, "Its private key")->type_name("FILE");
  app.add_flag("--insecure", server.insecure, "Send the token to another machine without TLS");
  app.add_option("--id", flags.worker.id, "This worker's name in the server's logs")
      ->type_name("NAME");
}

void AddFlags(CLI::App& app, Flags& flags) {
  app.set_version_flag("--version", "tabgen-worker " TABGEN_VERSION);
  AddServerFlags(app, flags);
  std::map<std::string, v1::TaskKind> kinds;
  for (const v1::TaskKind kind : kTaskKinds) kinds[KindName(kind)] = kind;
  app.add_option("--kinds", flags.worker.kinds,
                 "Some of profile,train,sample,impute,evaluate [default: all]")
      ->delimiter(',')
      ->transform(CLI::CheckedTransformer(kinds).description(""))
      ->type_name("KIND");
  const auto size = CLI::AsSizeValue(/*kb_is_1000=*/false).description("");
  app.add_option("--memory", flags.worker.memory_bytes,
                 "Leave tasks that need more, such as 16GiB, to others [default: take all]")
      ->transform(size)
      ->type_name("SIZE");
  app.add_option("--warm-models", flags.warm_bytes, "Models to keep loaded [default: 256MiB]")
      ->transform(size)
      ->type_name("SIZE")
      ->envname("TABGEN_WARM_MODELS");
  app.add_option("--model-folder", flags.model_folder, "Base models to use in place of the hub's")
      ->type_name("DIR")
      ->check(CLI::ExistingDirectory.description(""))
      ->envname("TABGEN_MODEL_FOLDER");
  app.add_option("--metrics-listen", flags.metrics_listen, "Address of Prometheus's /metrics")
      ->type_name("HOST:PORT")
      ->envname("TABGEN_WORKER_METRICS_LISTEN");
  app.option_defaults()->always_capture_default();
  app.add_option("--device", flags.device, "auto, cpu or cuda:N")
      ->type_name("NAME")
      ->envname("TABGEN_DEVICE");
  app.add_option("--precision", flags.precision, "auto, bf16 or fp32")
      ->type_name("NAME")
      ->envname("TABGEN_PRECISION");
  app.add_option("--checkpoint-every", flags.checkpoint_every, "Time between checkpoints")
      ->type_name("DURATION")
      ->envname("TABGEN_CHECKPOINT_EVERY");
  app.add_option("--share", flags.share, "How many workers share this machine's cores")
      ->type_name("N")
      ->check(CLI::PositiveNumber.description(""));
  app.add_option("--log-format", flags.log_format, "How to write the log")
      ->type_name("text|json")
      ->check(CLI::IsMember({"text", "json"}).description(""))
      ->envname("TABGEN_LOG_FORMAT");
}

absl::StatusOr<WorkerSettings> ReadSettings(const Flags& flags) {
  WorkerSettings settings;
  if (!absl::ParseDuration(flags.checkpoint_every, &settings.checkpoint_every)) {
    return absl::InvalidArgumentError("--checkpoint-every takes a duration, such as 30s or 5m");
  }
  ASSIGN_OR_RETURN(settings.compute, ChooseCompute(flags.device, flags.precision));
  return settings;
}

absl::StatusOr<std::string> ReadToken(const Flags& flags) {
  if (!flags.token_file.empty()) return ReadTokenFile(flags.token_file);
  const char* token = std::getenv("TABGEN_WORKER_TOKEN");
  return token == nullptr ? "" : token;
}

// Null if no address is given.
absl::StatusOr<std::unique_ptr<MetricsEndpoint>> ServeMetrics(const std::string& address,
                                                              Compute compute) {
  if (address.empty()) return nullptr;
  Gauges("tabgen_worker_info", "The device and precision.").Add({{"compute", compute.Name()}}, 1);
  const auto measure = [compute](prometheus::Registry& registry) {
    if (!compute.on_gpu()) return;
    try {
      const GpuMemory memory = MeasureGpuMemory(compute);
      auto& bytes = Gauges("tabgen_worker_gpu_memory_bytes", "The GPU's memory.", registry);
      bytes.Add({{"state", "used"}}, static_cast<double>(memory.used_bytes));
      bytes.Add({{"state", "total"}}, static_cast<double>(memory.total_bytes));
    } catch (const std::exception& error) {
      spdlog::warn("the GPU does not say how full it is: {}", error.what());
    }
  };
  ASSIGN_OR_RETURN(auto endpoint, MetricsEndpoint::Start(address, measure));
  spdlog::info("worker metrics on {}:{}", address.substr(0, address.rfind(':')), endpoint->port());
  return endpoint;
}

absl::StatusOr<v1::TaskSuccess> Train(const v1::TrainTask& task, const Flags& flags,
                                      const WorkerSettings& settings, TaskContext& context) {
  ASSIGN_OR_RETURN(const v1::TrainSpec spec, ApplyRecipe(task.spec()));
  return WithBaseModelFolder(
      task, spec.base_model(), flags.model_folder, context,
      [&](const v1::TrainTask& placed) { return RunTrainJob(placed, settings, context); });
}

absl::Status Serve(Flags flags) {
  // Blocked before any thread starts, so that only the thread that waits for them gets them.
  sigset_t stop_signals;
  sigemptyset(&stop_signals);
  sigaddset(&stop_signals, SIGTERM);
  sigaddset(&stop_signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &stop_signals, nullptr);

  ASSIGN_OR_RETURN(const WorkerSettings settings, ReadSettings(flags));
  ASSIGN_OR_RETURN(flags.server.token, ReadToken(flags));
  ASSIGN_OR_RETURN(const auto channel, OpenChannel(flags.server));
  ASSIGN_OR_RETURN(const auto metrics, ServeMetrics(flags.metrics_listen, settings.compute));
  flags.worker.compute = settings.compute.Name();
  SetThreadCount(std::max(1, UsableCores() / flags.share));
  spdlog::info("{} works for {} on {} with {} threads", flags.worker.id, flags.server.address,
               flags.worker.compute, ThreadCount());

  SampleJobRunner sampler(settings.compute, flags.warm_bytes);
  Worker worker(flags.worker, [&](const v1::Task& task, TaskContext& context) -> TaskResult {
    if (task.has_sample()) return sampler.Run(task.sample(), context);
    const absl::Cleanup release = [&] {
      ReleaseFreeMemory();
      ReleaseGpuMemory(settings.compute);
    };
    if (task.has_impute()) return sampler.Run(task.impute(), context);
    if (task.has_train()) return Train(task.train(), flags, settings, context);
    if (task.has_profile()) return RunProfileJob(task.profile(), context);
    if (task.has_evaluate()) return RunEvaluateJob(task.evaluate(), context);
    return absl::UnimplementedError("this worker does not know that kind of task; upgrade it");
  });
  const std::jthread lanes([&] { worker.Run(channel); });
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
  tabgen::StartLogging("tabgen-worker", flags.log_format);
  const absl::Status status = tabgen::Serve(flags);
  if (!status.ok()) std::cerr << "tabgen-worker: " << status.message() << '\n';
  return status.ok() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "tabgen-worker: " << error.what() << '\n';
  return 1;
}
