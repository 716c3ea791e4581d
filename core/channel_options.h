// Where the server is, and how a caller and the server prove who they are.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace tabgen {

// The paths of PEM files. They are read again every minute, so they can be renewed in place.
struct TlsFiles {
  bool empty() const { return authority.empty() && certificate.empty() && key.empty(); }

  // The authorities that the other end's certificate must come from.
  std::string authority;
  // This end's certificate chain, and its private key.
  std::string certificate;
  std::string key;
};

struct ChannelOptions {
  // HOST:PORT.
  std::string address;
  // Implied by any of `tls_files`. Without an authority there, the system's are trusted.
  bool tls = false;
  TlsFiles tls_files;
  // A bearer token, or empty.
  std::string token;
  // Allows the token to leave this machine without TLS.
  bool insecure = false;
};

// Whether traffic to `host` stays on this machine. An IPv6 host is written in brackets.
bool IsLoopbackHost(std::string_view host);

// A file's one line, without the space round it.
absl::StatusOr<std::string> ReadTokenFile(const std::filesystem::path& path);

}  // namespace tabgen
