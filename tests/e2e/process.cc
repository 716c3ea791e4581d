#include "tests/e2e/process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <stdexcept>
#include <thread>

namespace tabgen {
namespace {

pid_t Spawn(Arguments command, const std::filesystem::path& out, const std::filesystem::path& err) {
  std::vector<char*> argv;
  for (std::string& argument : command) argv.push_back(argument.data());
  argv.push_back(nullptr);
  const pid_t pid = fork();
  if (pid < 0) throw std::runtime_error("cannot fork");
  if (pid > 0) return pid;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  dup2(open(out.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600), STDOUT_FILENO);
  dup2(open(err.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY, 0600), STDERR_FILENO);
  execvp(argv.front(), argv.data());
  _exit(127);
}

}  // namespace

Arguments operator+(Arguments first, const Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

void Await(const std::function<bool()>& is_true, std::string_view what) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(2);
  while (!is_true()) {
    if (std::chrono::steady_clock::now() > deadline) {
      throw std::runtime_error("gave up waiting for " + std::string(what));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome) {
  return stream << "status " << outcome.status << "\nstandard output:\n"
                << outcome.out.substr(0, 2000) << "\nstandard error:\n"
                << outcome.err;
}

Process::Process(const Arguments& command, const std::filesystem::path& terminal)
    : pid_(Spawn(command, folder_.path() / "out",
                 terminal.empty() ? folder_.path() / "err" : terminal)) {}

Process::~Process() {
  if (HasEnded()) return;
  Signal(SIGKILL);
  waitpid(pid_, nullptr, 0);
}

void Process::Signal(int signal) const {
  if (!status_) kill(pid_, signal);
}

bool Process::HasEnded() {
  if (int status = 0; !status_ && waitpid(pid_, &status, WNOHANG) == pid_) {
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
  }
  return status_.has_value();
}

Outcome Process::Wait() {
  Await([this] { return HasEnded(); }, "a program to end");
  return {.status = *status_, .out = FileContents(folder_.path() / "out"), .err = Log()};
}

std::string Process::AwaitLog(std::string_view prefix) {
  const auto has_line = [&] {
    const std::string log = Log();
    return log.find('\n', log.find(prefix)) != std::string::npos;
  };
  Await([&] { return has_line() || HasEnded(); }, prefix);
  if (!has_line()) throw std::runtime_error("no '" + std::string(prefix) + "' in:\n" + Log());
  const std::string log = Log();
  const size_t start = log.find(prefix) + prefix.size();
  return log.substr(start, log.find('\n', start) - start);
}

}  // namespace tabgen
