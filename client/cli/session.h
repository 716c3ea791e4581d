// What every command works with.
#pragma once

#include <stop_token>
#include <string>

#include "absl/status/statusor.h"

#include "client/cli/flags.h"
#include "client/cli/status_line.h"
#include "client/library/client.h"

namespace tabgen {

// The flags' channel, with the token from their token file or else from TABGEN_TOKEN.
absl::StatusOr<ChannelOptions> ChannelFrom(const Flags& flags);

// One run of tabgen-client.
class Session {
 public:
  // `interrupt` is requested on Ctrl-C.
  Session(Flags flags, ChannelOptions channel, const std::stop_token& interrupt);

  const Flags& flags() const { return flags_; }
  const ChannelOptions& channel() const { return channel_; }
  Client& client() { return client_; }
  StatusLine& status() { return status_; }
  bool interrupted() const { return interrupt_.stop_requested(); }

  // A command that the user can paste, for the same server.
  std::string Suggest(const std::string& arguments) const;

  // Queues `spec` as the flags schedule it.
  absl::StatusOr<v1::Job> CreateJob(const v1::JobSpec& spec);

  // Shows a job's progress until it ends, and returns its report.
  absl::StatusOr<v1::Report> AwaitReport(const std::string& job);

 private:
  const Flags flags_;
  const ChannelOptions channel_;
  const std::stop_token interrupt_;
  StatusLine status_;
  Client client_;
};

}  // namespace tabgen
