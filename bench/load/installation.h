// A real server on new storage, and what it uses of the machine.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "absl/time/time.h"

#include "client/library/client.h"
#include "core/channel.h"
#include "tests/services/postgres.h"
#include "tests/services/programs.h"
#include "tests/services/s3_server.h"

namespace tabgen {

// Rows of about 50 bytes, in chunks and shards of the size that a real worker makes.
inline constexpr FakeWork kRowWork = {.chunk_rows = 30'000, .chunks_in_shard = 16};

// Throws unless a call has succeeded.
void Require(const grpc::Status& status);

struct CpuTime {
  absl::Duration server;
  // Zero for SQLite, which runs inside the server.
  absl::Duration database;
};

// It has a dataset and a model, and no worker.
class Installation {
 public:
  // On PostgreSQL and S3 if `shared`, and otherwise on SQLite and a folder.
  explicit Installation(bool shared);

  Client& client() { return *client_; }
  // Each has a connection of its own. Unless it `reads_ahead`, what its caller has not asked for
  // stays with the server.
  std::shared_ptr<grpc::Channel> NewChannel(bool reads_ahead = true) const;
  std::shared_ptr<grpc::Channel> WorkerChannel() const;
  Process StartWorker() const { return Process(FakeWorkerCommand(address_, kRowWork)); }

  // Both return the job's name.
  std::string QueueSample(int64_t rows);
  std::string QueueTraining();
  void AwaitJob(const std::string& job);

  // The most memory that the server has held so far.
  double PeakMebibytes() const;
  CpuTime Cpu() const;

 private:
  const TempFolder folder_;
  std::optional<Postgres> database_;
  std::optional<S3Server> store_;
  std::optional<Process> server_;
  std::string address_;
  std::optional<Client> client_;
  std::string dataset_;
  std::string model_;
};

}  // namespace tabgen
