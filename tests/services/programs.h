// Starts the real server, and fake workers for it.
#pragma once

#include <filesystem>
#include <string>

#include "tests/e2e/process.h"
#include "tests/services/fake_pipelines.h"

namespace tabgen {

inline constexpr const char* kWorkerToken = "the-workers-own-token";

// Without workers, and on loopback. It logs `listening on ADDRESS` when it is ready.
Arguments ServerCommand(const std::filesystem::path& data_dir, int port = 0);

Arguments FakeWorkerCommand(const std::string& server, const FakeWork& work);

}  // namespace tabgen
