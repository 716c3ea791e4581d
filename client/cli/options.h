// tabgen-client's options, in the groups that its commands share. Each function declares some on a
// command, and parsing then fills `flags`.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "CLI/App.hpp"

#include "client/cli/flags.h"

namespace tabgen {

// `kind` is what the help calls the value. Text must be UTF-8, and a local path need not be.
CLI::Option* AddText(CLI::App& app, const std::string& name, const std::string& kind,
                     std::string& target, const std::string& help);
CLI::Option* AddPath(CLI::App& app, const std::string& name, const std::string& kind,
                     std::string& target, const std::string& help);

// One of the `collection`, which is `jobs`, `datasets` or `models`, or any number of them.
enum class Names { kOne, kMany };
void AddNames(CLI::App& app, Flags& flags, const std::string& collection, Names count);

void AddFile(CLI::App& app, Flags& flags);
void AddFilesToCompare(CLI::App& app, Flags& flags);
void AddSpec(CLI::App& app, Flags& flags);
void AddSeed(CLI::App& app, Flags& flags);

// Each of these has a heading in the help, under which later options are listed too.
void AddConnection(CLI::App& app, Flags& flags);
void AddReading(CLI::App& app, Flags& flags);
void AddColumns(CLI::App& app, Flags& flags);
void AddTraining(CLI::App& app, Flags& flags);
void AddSampling(CLI::App& app, Flags& flags, int64_t least_rows, const std::string& rows_help);
void AddOutput(CLI::App& app, Flags& flags);
void AddReports(CLI::App& app, Flags& flags);
// The reports, and what to score for them.
void AddScoring(CLI::App& app, Flags& flags);
void AddScheduling(CLI::App& app, Flags& flags);

// `results` are the options that make sense only for a client that waits.
void AddDetach(CLI::App& app, Flags& flags, const std::vector<std::string>& results);

}  // namespace tabgen
