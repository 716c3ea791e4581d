#include "bench/load/installation.h"

#include <ctime>

#include "absl/strings/str_cat.h"

namespace tabgen {
namespace {

// Zero for a process that has ended.
absl::Duration CpuTimeOf(pid_t process) {
  clockid_t clock = 0;
  timespec time = {};
  if (clock_getcpuclockid(process, &clock) == 0) clock_gettime(clock, &time);
  return absl::DurationFromTimespec(time);
}

}  // namespace

void Require(const grpc::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.error_message());
}

Installation::Installation(bool shared) {
  // Leases outlast the benchmark, which holds many without renewing them on time.
  Arguments command = ServerCommand(folder_.path() / "data") + Arguments{"--lease=5m"};
  if (shared) {
    command = command + Arguments{"--database",
                                  database_.emplace(folder_.path(), /*flush=*/true).NewUrl(),
                                  "--store", store_.emplace(folder_.path() / "s3").Url("store")};
  }
  address_ = server_.emplace(command).AwaitLog("listening on ");
  client_.emplace(ClientOptions{.channel = {.address = address_}});

  InputFile file = InputFile::Open(folder_.Write("table.csv", "a\n1\n")).value();
  dataset_ = client_->UploadDataset(file, {}, [](int64_t /*sent*/) {}).value().name();
  const Process worker = StartWorker();
  const std::string training = QueueTraining();
  AwaitJob(training);
  model_ = client_->GetJob(training).value().model();
}

std::shared_ptr<grpc::Channel> Installation::NewChannel(bool reads_ahead) const {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_HTTP2_BDP_PROBE, static_cast<int>(reads_ahead));
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  return grpc::CreateCustomChannel(address_, grpc::InsecureChannelCredentials(), arguments);
}

std::shared_ptr<grpc::Channel> Installation::WorkerChannel() const {
  return OpenChannel(ChannelOptions{.address = address_, .token = kWorkerToken}).value();
}

std::string Installation::QueueSample(int64_t rows) {
  v1::JobSpec spec;
  spec.mutable_sample()->set_model(model_);
  spec.mutable_sample()->set_rows(rows);
  return client_->CreateJob(spec).value().name();
}

std::string Installation::QueueTraining() {
  v1::JobSpec spec;
  spec.mutable_train()->set_dataset(dataset_);
  return client_->CreateJob(spec).value().name();
}

void Installation::AwaitJob(const std::string& job) {
  std::ignore = client_->WatchJob(job, [](const auto& /*change*/) { return true; }).value();
}

double Installation::PeakMebibytes() const {
  constexpr std::string_view kField = "VmHWM:";
  const std::string status = FileContents(absl::StrCat("/proc/", server_->pid(), "/status"));
  return std::stod(status.substr(status.find(kField) + kField.size())) / 1024;
}

CpuTime Installation::Cpu() const {
  CpuTime time = {.server = CpuTimeOf(server_->pid())};
  if (!database_.has_value()) return time;
  for (const pid_t process : database_->Processes()) time.database += CpuTimeOf(process);
  return time;
}

}  // namespace tabgen
