// load_benchmark: puts a real server under load, and fails if a figure is over its limit.
#include <cmath>
#include <iostream>
#include <map>

#include "CLI/CLI.hpp"
#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_format.h"

#include "bench/load/scenarios.h"
#include "core/object_store.h"

namespace tabgen {

void Figures::Add(std::string_view name, double value, double limit) {
  all_within_limits_ &= value < limit;
  std::cout << absl::StrFormat("  %-56s %8.2f", name, value);
  if (std::isfinite(limit)) {
    std::cout << absl::StrFormat("  %s %.0f", value < limit ? "under" : "OVER", limit);
  }
  std::cout << '\n' << std::flush;
}

}  // namespace tabgen

int main(int argc, char** argv) try {
  const std::map<std::string, void (*)(tabgen::Installation&, tabgen::Figures&)> scenarios = {
      {"crowd", tabgen::Crowd},       {"stalled", tabgen::StalledCrowd},
      {"upload", tabgen::LongUpload}, {"stream", tabgen::LongStream},
      {"costs", tabgen::CallCosts},   {"idle", tabgen::IdleWorkers}};
  std::vector<std::string> chosen = {"crowd", "stalled", "upload", "stream", "costs", "idle"};
  bool shared = false;
  CLI::App app("Puts a tabgen-server under load. Needs 3 GB in TMPDIR.", "load_benchmark");
  app.add_option("scenario", chosen, "What to run [default: all]")->check(CLI::IsMember(scenarios));
  app.add_flag("--shared", shared, "Use PostgreSQL and S3, and not SQLite and a folder");
  CLI11_PARSE(app, argc, argv);

  const absl::Cleanup shut_down = tabgen::ObjectStore::ShutDownS3;
  tabgen::Figures figures;
  for (const std::string& name : chosen) {
    std::cout << name << '\n' << std::flush;
    tabgen::Installation service(shared);
    scenarios.at(name)(service, figures);
  }
  return figures.all_within_limits() ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::cerr << "load_benchmark: " << error.what() << '\n';
  return EXIT_FAILURE;
}
