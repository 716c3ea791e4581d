#include "tests/services/postgres.h"

#include <unistd.h>

#include <csignal>
#include <fstream>
#include <libpq-fe.h>
#include <memory>
#include <random>
#include <sstream>

#include "absl/strings/str_cat.h"

namespace tabgen {
namespace {

constexpr int kNobody = 65534;

// PostgreSQL refuses to run as root. In a user namespace it can still read a checkout in root's
// home, so that is the first choice.
Arguments AsAnotherUser(const std::filesystem::path& folder) {
  if (geteuid() != 0) return {};
  Arguments in_namespace = {"unshare", "--user", absl::StrCat("--map-user=", kNobody)};
  if (Process(in_namespace + Arguments{"true"}).Wait().status == 0) return in_namespace;
  if (chown(folder.c_str(), kNobody, kNobody) != 0) {
    throw std::system_error(errno, std::generic_category());
  }
  return {"setpriv", absl::StrCat("--reuid=", kNobody), absl::StrCat("--regid=", kNobody),
          "--clear-groups", "--pdeathsig=keep"};
}

}  // namespace

Postgres::Postgres(std::filesystem::path folder, bool flush)
    : folder_(std::move(folder)),
      password_(absl::StrCat("secret", std::random_device()())),
      as_user_(AsAnotherUser(folder_)) {
  std::ofstream(folder_ / "password") << password_;
  const Outcome created =
      Process(as_user_ +
              Arguments{ToolPath("initdb"), "--pgdata", folder_ / "postgres", "--username=tabgen",
                        "--auth=scram-sha-256", "--pwfile", folder_ / "password", "--encoding=UTF8",
                        "--locale=C", "--no-sync", "--set=scram_iterations=1",
                        "--set=listen_addresses=127.0.0.1",
                        "--set=unix_socket_directories=", "--set=dynamic_shared_memory_type=mmap",
                        flush ? "--set=fsync=on" : "--set=fsync=off"})
          .Wait();
  if (created.status != 0) throw std::runtime_error("initdb failed: " + created.err);
  Start();
}

std::string Postgres::Url() const {
  return absl::StrCat("postgresql://tabgen:", password_, "@127.0.0.1:", port_, "/postgres");
}

std::string Postgres::NewUrl() {
  const std::string schema = absl::StrCat("test", ++schemas_);
  const std::unique_ptr<PGconn, void (*)(PGconn*)> connection(PQconnectdb(Url().c_str()), PQfinish);
  const std::unique_ptr<PGresult, void (*)(PGresult*)> result(
      PQexec(connection.get(), ("CREATE SCHEMA " + schema).c_str()), PQclear);
  if (PQresultStatus(result.get()) != PGRES_COMMAND_OK) {
    throw std::runtime_error(PQerrorMessage(connection.get()));
  }
  return absl::StrCat(Url(), "?options=-csearch_path%3D", schema);
}

void Postgres::Crash() {
  if (!server_.has_value()) return;
  server_->Signal(SIGQUIT);
  server_->Wait();
  server_.reset();
}

void Postgres::Start() {
  server_.emplace(as_user_ + Arguments{ToolPath("postgres"), "-D", folder_ / "postgres", "-p",
                                       absl::StrCat(port_)});
  server_->AwaitLog("ready to accept connections");
}

std::vector<pid_t> Postgres::Processes() const {
  std::vector<pid_t> family = {server_->pid()};
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    // The line is "PID (NAME) STATE PARENT ...".
    pid_t pid = 0;
    pid_t parent = 0;
    std::string name;
    char state = 0;
    std::istringstream(FileContents(entry.path() / "stat")) >> pid >> name >> state >> parent;
    if (parent == server_->pid()) family.push_back(pid);
  }
  return family;
}

}  // namespace tabgen
