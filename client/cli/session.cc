#include "client/cli/session.h"

#include <cstdlib>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

#include "client/cli/display.h"
#include "core/channel.h"
#include "core/status_macros.h"

namespace tabgen {

absl::StatusOr<ChannelOptions> ChannelFrom(const Flags& flags) {
  ChannelOptions channel = flags.channel;
  channel.token = absl::StripAsciiWhitespace(absl::NullSafeStringView(std::getenv("TABGEN_TOKEN")));
  if (!flags.token_file.empty()) {
    ASSIGN_OR_RETURN(channel.token, ReadTokenFile(flags.token_file));
  }
  return channel;
}

Session::Session(Flags flags, ChannelOptions channel, const std::stop_token& interrupt)
    : flags_(std::move(flags)),
      channel_(std::move(channel)),
      interrupt_(interrupt),
      client_({.channel = channel_,
               .on_outage = [this] { status_.Note("The server has gone away. Waiting for it."); },
               .on_busy = [this] { status_.Note("The server is busy. Waiting for room."); },
               .stop = interrupt}) {}

std::string Session::Suggest(const std::string& arguments) const {
  std::string command = "tabgen-client ";
  const auto add = [&](const char* flag, const std::string& value) {
    if (!value.empty()) absl::StrAppend(&command, flag, " ", ShellWord(value), " ");
  };
  if (channel_.address != kDefaultServer) add("--server", channel_.address);
  if (channel_.tls) command += "--tls ";
  if (channel_.insecure) command += "--insecure ";
  add("--tls-ca", channel_.tls_files.authority);
  add("--tls-cert", channel_.tls_files.certificate);
  add("--tls-key", channel_.tls_files.key);
  add("--token-file", flags_.token_file);
  return command + arguments;
}

absl::StatusOr<v1::Job> Session::CreateJob(const v1::JobSpec& spec) {
  v1::Scheduling scheduling;
  scheduling.set_priority(flags_.priority.value_or(0));
  scheduling.set_device(flags_.device);
  scheduling.set_memory_bytes(flags_.memory_bytes);
  return client_.CreateJob(spec, scheduling);
}

absl::StatusOr<v1::Report> Session::AwaitReport(const std::string& job) {
  ASSIGN_OR_RETURN(const v1::Job ended, client_.WatchJob(job, [this](const auto& change) {
    if (!change.job().has_end_time()) status_.Show(ActivityOf(change.job()));
    return true;
  }));
  status_.Clear();
  return client_.GetReport(ended.report());
}

}  // namespace tabgen
