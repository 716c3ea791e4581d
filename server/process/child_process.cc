#include "server/process/child_process.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>

#include "absl/strings/str_cat.h"

namespace tabgen {
namespace {

// The parent has threads, so only async-signal-safe calls are allowed here.
[[noreturn]] void BecomeChild(pid_t parent, char* const* arguments) {
  constexpr int kCannotRun = 127;
  // The parent may have died before the request took effect.
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent) _exit(kCannotRun);
  setpgid(0, 0);
  // Outside the terminal's process group, writing the log could otherwise stop the child.
  signal(SIGTTOU, SIG_IGN);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  // Not every library opens its files with O_CLOEXEC.
  close_range(STDERR_FILENO + 1, ~0U, 0);
  execv(arguments[0], arguments);
  _exit(kCannotRun);
}

}  // namespace

absl::StatusOr<pid_t> StartChild(std::vector<std::string> command) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& argument : command) arguments.push_back(argument.data());
  arguments.push_back(nullptr);
  const pid_t parent = getpid();
  // Unlike fork, this skips the handlers with which gRPC and Arrow prepare to run on in the child.
  const pid_t child = _Fork();
  if (child == 0) BecomeChild(parent, arguments.data());
  if (child < 0) return absl::ErrnoToStatus(errno, absl::StrCat("cannot start ", command.front()));
  return child;
}

std::string AwaitChild(pid_t child) {
  siginfo_t info = {};
  while (waitid(P_PID, child, &info, WEXITED | WNOWAIT) != 0) {
    if (errno != EINTR) return "vanished";
  }
  return info.si_code == CLD_EXITED ? absl::StrCat("exited with status ", info.si_status)
                                    : absl::StrCat("was ended by signal ", info.si_status, ", ",
                                                   strsignal(info.si_status));
}

void ForgetChild(pid_t child) { waitpid(child, nullptr, 0); }

}  // namespace tabgen
