// What the machine has for the servers that tests start: programs and ports.
#pragma once

#include <string>
#include <string_view>

namespace tabgen {

// The path of a program in the conda environment.
std::string ToolPath(std::string_view name);

// The path of a program in the build folder, such as `bin/tabgen-server`.
std::string BuiltPath(std::string_view name);

// A free loopback port that the kernel never hands out by itself, so it is still free when its
// server restarts. No two calls return the same.
int UnusedPort();

}  // namespace tabgen
