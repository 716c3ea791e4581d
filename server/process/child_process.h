// Starts programs that cannot outlive this one.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace tabgen {

// Runs `command`, whose first element is the program's path. The kernel kills the child when the
// calling *thread* ends, however it ends, so that thread must wait for the child. The child gets a
// process group of its own: a terminal's Ctrl-C reaches only this process, which orders the stop.
absl::StatusOr<pid_t> StartChild(std::vector<std::string> command);

// Waits until the child has ended, and says how, such as "exited with status 1". Its process ID
// stays taken, and so safe to signal, until ForgetChild.
std::string AwaitChild(pid_t child);

void ForgetChild(pid_t child);

}  // namespace tabgen
