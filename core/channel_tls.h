// TLS for both ends of a channel. All inline, so that tabgen_core needs no gRPC.
#pragma once

#include <unistd.h>

#include <cerrno>
#include <memory>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "grpcpp/security/tls_certificate_provider.h"
#include "grpcpp/security/tls_credentials_options.h"

#include "core/channel_options.h"

namespace tabgen {

// Checks the files, and has `options` use them as they change.
inline absl::Status UseTlsFiles(const TlsFiles& files,
                                grpc::experimental::TlsCredentialsOptions& options) {
  if (files.empty()) return absl::OkStatus();
  if (files.certificate.empty() != files.key.empty()) {
    return absl::InvalidArgumentError("--tls-cert and --tls-key go together; give both");
  }
  for (const std::string& path : {files.authority, files.certificate, files.key}) {
    if (!path.empty() && access(path.c_str(), R_OK) != 0) {
      return absl::ErrnoToStatus(errno, absl::StrCat("cannot read ", path));
    }
  }
  const auto provider = std::make_shared<grpc::experimental::FileWatcherCertificateProvider>(
      files.key, files.certificate, files.authority, /*refresh_interval_sec=*/60);
  if (const absl::Status valid = provider->ValidateCredentials(); !valid.ok()) {
    return absl::InvalidArgumentError(absl::StrCat(
        "TLS needs certificates and an unencrypted key in PEM form: ", valid.message()));
  }
  options.set_certificate_provider(provider);
  if (!files.authority.empty()) options.watch_root_certs();
  if (!files.key.empty()) options.watch_identity_key_cert_pairs();
  return absl::OkStatus();
}

}  // namespace tabgen
