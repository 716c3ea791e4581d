// What every command works with.
#pragma once

#include <stop_token>
#include <string>

#include "absl/status/statusor.h"

#include "client/cli/flags.h"
#include "client/cli/status_line.h"
#include "client/library/client.h"

namespace tabgen {

// One run of tabgen-client.
class Session {
 public:
  // `interrupt` is requested on Ctrl-C.
  Session(Flags flags, const std::stop_token& interrupt);

  const Flags& flags() const { return flags_; }
  Client& client() { return client_; }
  StatusLine& status() { return status_; }
  bool interrupted() const { return interrupt_.stop_requested(); }

  // A command that the user can paste, for the same server.
  std::string Suggest(const std::string& arguments) const;

  // Uploads `input` and queues `spec` on it. If that fails, no dataset stays behind.
  absl::StatusOr<v1::Job> CreateJobOn(InputFile& input, v1::JobSpec spec);

  // Deletes a dataset, and a job unless its name is empty. Works after Ctrl-C too.
  void Discard(const std::string& dataset, const std::string& job) const;

 private:
  const Flags flags_;
  const std::stop_token interrupt_;
  StatusLine status_;
  Client client_;
};

}  // namespace tabgen
