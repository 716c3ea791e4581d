// tabgen-server: the API, the queue and the supervisor of the workers.
#include <csignal>
#include <cstdlib>
#include <exception>
#include <filesystem>
#include <iostream>
#include <string>

#include "CLI/CLI.hpp"
#include "absl/log/globals.h"
#include "absl/log/initialize.h"
#include "spdlog/spdlog.h"

#include "core/logging.h"
#include "core/status_macros.h"
#include "server/server.h"

namespace tabgen {
namespace {

CLI::Option* AddAddress(CLI::App& app, const std::string& flag, Address& address,
                        const std::string& help) {
  const auto parse = [flag, &address](const std::string& text) {
    const absl::StatusOr<Address> parsed = Address::Parse(text);
    if (!parsed.ok()) throw CLI::ValidationError(flag, std::string(parsed.status().message()));
    address = *parsed;
  };
  return app.add_option_function<std::string>(flag, parse, help)
      ->type_name("HOST:PORT")
      ->default_str(address.ToString());
}

void AddLease(CLI::App& app, absl::Duration& lease) {
  const auto parse = [&lease](const std::string& text) {
    if (!absl::ParseDuration(text, &lease) || lease < absl::Milliseconds(100) ||
        lease > absl::Minutes(5)) {
      throw CLI::ValidationError("--lease", "give a duration from 100ms to 5m, such as 10s");
    }
  };
  app.add_option_function<std::string>("--lease", parse,
                                       "How long a worker keeps a task without a heartbeat")
      ->type_name("DURATION")
      ->default_str(absl::FormatDuration(lease));
}

void AddFlags(CLI::App& app, ServerOptions& options) {
  app.set_version_flag("--version", "tabgen-server " TABGEN_VERSION);
  app.add_option("--data-dir", options.data_dir, "Folder for the database, datasets and models")
      ->type_name("DIR")
      ->capture_default_str();
  AddAddress(app, "--listen", options.listen, "Address of the gRPC API; port 0 takes a free one");
  AddAddress(app, "--metrics-listen", options.metrics_listen, "Address of Prometheus's /metrics")
      ->each([&options](const std::string&) { options.metrics_port_may_move = false; });
  app.add_option("--workers", options.workers, "Worker processes to run; 0 if you start your own")
      ->type_name("N")
      ->check(CLI::Range(0, 256).description(""))
      ->capture_default_str();
  app.add_option("--database", options.database_url, "sqlite://PATH [default: DIR/tabgen.db]")
      ->type_name("URL");
  app.add_option("--store", options.store_url, "A folder or file:// URL [default: DIR/objects]")
      ->type_name("URL");
  AddLease(app, options.lease);
}

absl::Status Serve(const ServerOptions& options) {
  // Threads inherit this mask, so the signals wait for sigwait.
  sigset_t stop_signals;
  sigemptyset(&stop_signals);
  sigaddset(&stop_signals, SIGINT);
  sigaddset(&stop_signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &stop_signals, nullptr);
  signal(SIGPIPE, SIG_IGN);

  ASSIGN_OR_RETURN(const auto server, Server::Start(options));
  if (!options.listen.IsLoopback()) {
    spdlog::warn("there is no authentication: whoever reaches this port can read and delete data");
  }
  spdlog::info("metrics on {}", server->metrics_address().ToString());
  spdlog::info("listening on {}", server->address().ToString());

  int received = 0;
  sigwait(&stop_signals, &received);
  spdlog::info("shutting down");
  // A second signal ends the process at once, which loses nothing that was acknowledged.
  pthread_sigmask(SIG_UNBLOCK, &stop_signals, nullptr);
  return absl::OkStatus();
}

int Main(int argc, char** argv) {
  ServerOptions options;
  CLI::App app("Serves tabgen's gRPC API, keeps its queue, and runs workers.", "tabgen-server");
  app.failure_message([](const CLI::App*, const CLI::Error& error) {
    return std::string("tabgen-server: ") + error.what() + " (see --help)\n";
  });
  AddFlags(app, options);
  CLI11_PARSE(app, argc, argv);
  options.worker_program =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("tabgen-worker");

  StartLogging("server", "text");
  // gRPC would repeat, in its own words, the errors that this program reports.
  absl::InitializeLog();
  absl::SetStderrThreshold(std::getenv("GRPC_VERBOSITY") == nullptr ? absl::LogSeverity::kFatal
                                                                    : absl::LogSeverity::kInfo);
  const absl::Status status = Serve(options);
  if (!status.ok()) std::cerr << "tabgen-server: " << status.message() << '\n';
  return status.ok() ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace
}  // namespace tabgen

int main(int argc, char** argv) {
  try {
    return tabgen::Main(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "tabgen-server: " << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
