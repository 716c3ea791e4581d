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
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "spdlog/spdlog.h"

#include "core/logging.h"
#include "core/status_macros.h"
#include "server/server.h"

namespace tabgen {
namespace {

// `target` is an Address, or an optional one.
template <typename Target>
CLI::Option* AddAddress(CLI::App& app, const std::string& flag, Target& target,
                        const std::string& help) {
  const auto parse = [flag, &target](const std::string& text) {
    const absl::StatusOr<Address> parsed = Address::Parse(text);
    if (!parsed.ok()) throw CLI::ValidationError(flag, std::string(parsed.status().message()));
    target = *parsed;
  };
  return app.add_option_function<std::string>(flag, parse, help)->type_name("HOST:PORT");
}

void AddDuration(CLI::App& app, const std::string& flag, absl::Duration& duration,
                 absl::Duration least, const std::string& help) {
  const auto parse = [flag, &duration, least](const std::string& text) {
    if (!absl::ParseDuration(text, &duration) || duration < least || duration > absl::Minutes(5)) {
      throw CLI::ValidationError(
          flag, "give a duration from " + absl::FormatDuration(least) + " to 5m, such as 10s");
    }
  };
  app.add_option_function<std::string>(flag, parse, help)
      ->type_name("DURATION")
      ->default_str(absl::FormatDuration(duration));
}

void AddStorageFlags(CLI::App& app, ServerOptions& options) {
  app.option_defaults()->group("STORAGE");
  app.add_option("--data-dir", options.data_dir, "Folder for the database, datasets and models")
      ->type_name("DIR")
      ->capture_default_str();
  app.add_option("--database", options.storage.database,
                 "postgresql://... or sqlite://PATH [default: DIR/tabgen.db]")
      ->type_name("URL")
      ->envname("TABGEN_DATABASE");
  app.add_option("--database-connections", options.storage.connections,
                 "Most connections to PostgreSQL")
      ->type_name("N")
      ->check(CLI::Range(3, 1000).description(""))
      ->capture_default_str();
  app.add_option("--store", options.storage.store,
                 "s3://BUCKET/PREFIX, or a folder [default: DIR/objects]")
      ->type_name("URL")
      ->envname("TABGEN_STORE");
}

void AddAccessFlags(CLI::App& app, ServerOptions& options) {
  app.option_defaults()->group("ACCESS");
  const auto add_file = [&](const std::string& flag, auto& path, const std::string& help) {
    app.add_option(flag, path, help)->type_name("FILE");
  };
  add_file("--access", options.access_file, "Tenants, their credentials and their limits, as JSON");
  add_file("--tls-cert", options.tls.certificate, "Serve TLS with this certificate chain");
  add_file("--tls-key", options.tls.key, "Its private key");
  add_file("--tls-client-ca", options.tls.authority, "Demand client certificates from these");
  app.add_flag("--insecure", options.insecure,
               "Listen beyond loopback without TLS, or without authentication");
}

void AddFlags(CLI::App& app, ServerOptions& options) {
  app.set_version_flag("--version", "tabgen-server " TABGEN_VERSION);
  AddAddress(app, "--listen", options.listen, "Address of the gRPC API; port 0 takes a free one")
      ->default_str(options.listen.ToString());
  AddAddress(app, "--metrics-listen", options.metrics_listen, "Address of Prometheus's /metrics")
      ->default_str(options.metrics_listen.ToString())
      ->each([&options](const std::string&) { options.metrics_port_may_move = false; });
  AddAddress(app, "--health-listen", options.health_listen,
             "Another address for gRPC health checks, without TLS");
  app.add_option("--workers", options.workers, "Worker processes to run; 0 if you start your own")
      ->type_name("N")
      ->check(CLI::Range(0, 256).description(""))
      ->capture_default_str();
  AddDuration(app, "--lease", options.lease, absl::Milliseconds(100),
              "How long a worker keeps a task without a heartbeat");
  AddDuration(app, "--drain", options.drain, absl::ZeroDuration(),
              "How long to go on serving after SIGTERM, while the health check fails");
  app.add_option("--log-format", options.log_format, "How to write the log")
      ->type_name("text|json")
      ->check(CLI::IsMember({"text", "json"}).description(""))
      ->envname("TABGEN_LOG_FORMAT")
      ->capture_default_str();
  AddStorageFlags(app, options);
  AddAccessFlags(app, options);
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
  if (options.insecure) spdlog::warn("--insecure: the network is trusted with all data");
  if (options.health_listen) spdlog::info("health on {}", server->health_address().ToString());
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
    return absl::StrCat("tabgen-server: ", absl::StripPrefix(error.what(), "tabgen-server: "),
                        " (see --help)\n");
  });
  app.footer("With no options it serves this machine alone. Then try: tabgen-client --help");
  AddFlags(app, options);
  CLI11_PARSE(app, argc, argv);
  options.worker_program =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("tabgen-worker");
  if (const char* token = std::getenv("TABGEN_WORKER_TOKEN")) options.worker_token = token;

  StartLogging("tabgen-server", options.log_format);
  // gRPC would repeat, in its own words, the errors that this program reports.
  absl::InitializeLog();
  absl::SetStderrThreshold(std::getenv("GRPC_VERBOSITY") == nullptr ? absl::LogSeverity::kFatal
                                                                    : absl::LogSeverity::kInfo);
  const absl::Status status = Serve(options);
  ObjectStore::ShutDownS3();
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
