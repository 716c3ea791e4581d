// tabgen-client: the command line of the tabgen service.
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <stop_token>
#include <thread>

#include "absl/log/globals.h"

#include "client/cli/command_line.h"
#include "client/cli/printable.h"
#include "client/cli/report/requirement.h"
#include "client/cli/session.h"

namespace tabgen {
namespace {

constexpr int kFailed = 1;
constexpr int kMisused = 2;
constexpr int kRequirementMissed = 3;

// What a shell reports for a program that a signal has ended.
std::atomic<int> interrupted_status = 0;

// Turns Ctrl-C into a stop request, so that the command can tidy up and say how to go on. Call it
// before any other thread starts.
std::stop_token CatchInterrupts() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) sigaddset(&signals, SIGHUP);  // Unless under nohup.
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::stop_source source;
  std::thread([signals, source] {
    int number = 0;
    sigwait(&signals, &number);
    interrupted_status = 128 + number;
    source.request_stop();
    sleep(3);  // The command may be stuck on a pipe.
    _exit(interrupted_status);
  }).detach();
  return source.get_token();
}

// While SIGPIPE is held, writing to a closed pipe fails, so the command can tidy up. Letting it go
// then ends the process quietly, as a reader such as `head` expects.
void HoldBrokenPipe(bool hold) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGPIPE);
  pthread_sigmask(hold ? SIG_BLOCK : SIG_UNBLOCK, &signals, nullptr);
}

int Report(const absl::Status& error, int exit_status) {
  std::cerr << "tabgen-client: error: " + Printable(error.message()) + "\n";
  return exit_status;
}

int Run(int argc, char** argv) {
  const absl::StatusOr<Invocation> invocation = ParseCommandLine(argc, argv);
  if (!invocation.ok()) return Report(invocation.status(), kMisused);
  if (invocation->command == nullptr) return EXIT_SUCCESS;

  // gRPC's log would say a second time what the error says.
  absl::SetMinLogLevel(absl::LogSeverityAtLeast::kFatal);
  const absl::StatusOr<ChannelOptions> channel = ChannelFrom(invocation->flags);
  if (!channel.ok()) return Report(channel.status(), kFailed);
  Session session(invocation->flags, *channel, CatchInterrupts());
  HoldBrokenPipe(true);
  absl::Status status = invocation->command(session);
  session.status().Clear();
  if (!std::cout.flush()) status.Update(absl::DataLossError("cannot write standard output"));
  HoldBrokenPipe(false);
  if (status.ok()) return EXIT_SUCCESS;
  if (session.interrupted()) return interrupted_status;
  return Report(status, IsMissedRequirement(status) ? kRequirementMissed : kFailed);
}

}  // namespace
}  // namespace tabgen

int main(int argc, char** argv) { return tabgen::Run(argc, argv); }
