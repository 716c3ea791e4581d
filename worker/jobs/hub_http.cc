#include "worker/jobs/hub_http.h"

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "curl/curl.h"
#include "openssl/evp.h"

#include "core/status_macros.h"

namespace tabgen {
namespace {

constexpr int64_t kConnectTimeoutSeconds = 5;
constexpr int64_t kMostRedirects = 10;

bool IsHex(std::string_view text, size_t length) {
  return text.size() == length && std::ranges::all_of(text, absl::ascii_isxdigit);
}

class Request {
 public:
  Request(const HubSettings& settings, ByteSink sink)
      : endpoint_(settings.endpoint), sink_(std::move(sink)) {
    Set(CURLOPT_PROTOCOLS_STR, "http,https");
    Set(CURLOPT_USERAGENT, "tabgen");
    Set(CURLOPT_NOSIGNAL, 1L);
    Set(CURLOPT_CONNECTTIMEOUT, kConnectTimeoutSeconds);
    Set(CURLOPT_FAILONERROR, 1L);
    Set(CURLOPT_WRITEFUNCTION, &OnBytes);
    Set(CURLOPT_WRITEDATA, this);
    Set(CURLOPT_XFERINFOFUNCTION, &OnWait);
    Set(CURLOPT_XFERINFODATA, this);
    Set(CURLOPT_NOPROGRESS, 0L);
    if (!settings.ca_bundle.empty()) Set(CURLOPT_CAINFO, settings.ca_bundle.c_str());
    if (!settings.token.empty()) {
      // libcurl drops credentials on a redirect to another scheme, host or port.
      Set(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
      Set(CURLOPT_XOAUTH2_BEARER, settings.token.c_str());
    }
  }

  template <typename Value>
  void Set(CURLoption option, Value value) {
    curl_easy_setopt(handle_.get(), option, value);
  }

  absl::Status Send(const std::string& url, std::string_view file) {
    Set(CURLOPT_URL, url.c_str());
    const CURLcode result = curl_easy_perform(handle_.get());
    RETURN_IF_ERROR(sink_status_);
    if (result == CURLE_OK) return absl::OkStatus();
    if (result == CURLE_HTTP_RETURNED_ERROR) return Refusal(file);
    return absl::FailedPreconditionError(
        absl::StrCat("cannot reach ", endpoint_, " (", curl_easy_strerror(result), ")"));
  }

  // The last response's header, or an empty string.
  std::string Header(const char* name) const {
    curl_header* header = nullptr;
    const bool found = curl_easy_header(handle_.get(), name, 0, CURLH_HEADER, -1, &header) == 0;
    return found ? header->value : "";
  }

  std::string RedirectUrl() const {
    const char* url = nullptr;
    curl_easy_getinfo(handle_.get(), CURLINFO_REDIRECT_URL, &url);
    return url == nullptr ? "" : url;
  }

 private:
  static size_t OnBytes(char* bytes, size_t /*one*/, size_t count, void* self) {
    return static_cast<Request*>(self)->Deliver({bytes, count}) ? count : CURL_WRITEFUNC_ERROR;
  }

  static int OnWait(void* self, curl_off_t /*total*/, curl_off_t /*done*/,
                    curl_off_t /*upload_total*/, curl_off_t /*upload_done*/) {
    return static_cast<Request*>(self)->Deliver({}) ? 0 : 1;
  }

  bool Deliver(std::string_view bytes) {
    sink_status_.Update(sink_(bytes));
    return sink_status_.ok();
  }

  absl::Status Refusal(std::string_view file) const {
    int64_t code = 0;
    curl_easy_getinfo(handle_.get(), CURLINFO_RESPONSE_CODE, &code);
    const std::string reason = Header("X-Error-Code");
    if (reason == "GatedRepo") {
      return absl::PermissionDeniedError("it is gated, and needs an HF_TOKEN that has access");
    }
    if (reason == "EntryNotFound") return absl::NotFoundError(absl::StrCat("it has no ", file));
    // The Hub answers 401 for an unknown model, so as not to reveal the private ones.
    if (code == 401 || code == 403 || code == 404) {
      return absl::NotFoundError(absl::StrCat(endpoint_, " has no such model with a ", file,
                                              ", or wants an HF_TOKEN for it (HTTP ", code, ")"));
    }
    return absl::FailedPreconditionError(absl::StrCat(endpoint_, " answers HTTP ", code));
  }

  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle_{curl_easy_init(), curl_easy_cleanup};
  std::string endpoint_;
  ByteSink sink_;
  absl::Status sink_status_;
};

// Computes a file's ETag the way that the Hub does.
class EtagHasher {
 public:
  explicit EtagHasher(const HubFile& file) {
    const bool in_git = IsCommitId(file.etag);
    EVP_DigestInit(context_.get(), in_git ? EVP_sha1() : EVP_sha256());
    if (in_git) Add(absl::StrCat("blob ", file.size) + '\0');
  }

  void Add(std::string_view bytes) { EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()); }

  std::string Finish() {
    std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
    unsigned size = 0;
    EVP_DigestFinal(context_.get(), digest.data(), &size);
    return absl::BytesToHexString({reinterpret_cast<const char*>(digest.data()), size});
  }

 private:
  std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context_{EVP_MD_CTX_new(),
                                                                   EVP_MD_CTX_free};
};

std::string FileUrl(const HubSettings& settings, std::string_view model, std::string_view revision,
                    std::string_view file) {
  return absl::StrCat(settings.endpoint, "/", model, "/resolve/", revision, "/", file);
}

}  // namespace

bool IsCommitId(std::string_view text) { return IsHex(text, 40); }

absl::StatusOr<HubFile> LookUpHubFile(const HubSettings& settings, std::string_view model,
                                      std::string_view revision, std::string_view file,
                                      const ByteSink& sink) {
  Request request(settings, sink);
  request.Set(CURLOPT_NOBODY, 1L);
  request.Set(CURLOPT_TIMEOUT, settings.metadata_timeout_seconds);
  // A redirect within the Hub leads to a renamed model, or to a small file. One that leaves it
  // leads to a large file, and describes that file in its own headers.
  std::string url = FileUrl(settings, model, revision, file);
  for (int hop = 0; hop < kMostRedirects; ++hop) {
    RETURN_IF_ERROR(request.Send(url, file));
    url = request.RedirectUrl();
    const bool described = !request.Header("X-Linked-Size").empty();
    const bool same_host = request.Header("Location").starts_with('/') &&
                           !request.Header("Location").starts_with("//");
    if (described || !(same_host || url.starts_with(settings.endpoint + "/"))) break;
  }
  const auto linked_or = [&](const char* linked, const char* plain) {
    return request.Header(request.Header(linked).empty() ? plain : linked);
  };
  HubFile found{.name = std::string(file), .commit = request.Header("X-Repo-Commit")};
  found.etag = absl::StripPrefix(linked_or("X-Linked-Etag", "ETag"), "W/");
  std::erase(found.etag, '"');
  if (!IsCommitId(found.commit) || !(IsHex(found.etag, 40) || IsHex(found.etag, 64)) ||
      !absl::SimpleAtoi(linked_or("X-Linked-Size", "Content-Length"), &found.size)) {
    return absl::FailedPreconditionError(
        absl::StrCat(settings.endpoint, " does not give the commit, checksum and size of ", file));
  }
  return found;
}

absl::Status DownloadHubFile(const HubSettings& settings, std::string_view model,
                             const HubFile& file, const ByteSink& sink) {
  EtagHasher hasher(file);
  int64_t received = 0;
  absl::Status sink_status;
  Request request(settings, [&](std::string_view bytes) {
    received += std::ssize(bytes);
    if (received > file.size) return absl::OutOfRangeError("it is longer than announced");
    hasher.Add(bytes);
    sink_status.Update(sink(bytes));
    return sink_status;
  });
  request.Set(CURLOPT_FOLLOWLOCATION, 1L);
  request.Set(CURLOPT_MAXREDIRS, kMostRedirects);
  request.Set(CURLOPT_LOW_SPEED_LIMIT, 1L);
  request.Set(CURLOPT_LOW_SPEED_TIME, settings.download_timeout_seconds);
  const absl::Status sent =
      request.Send(FileUrl(settings, model, file.commit, file.name), file.name);
  RETURN_IF_ERROR(sink_status);
  if (!sent.ok() || received != file.size) {
    return absl::UnavailableError(absl::StrCat("the download of ", file.name, " broke off after ",
                                               received, " of ", file.size, " bytes",
                                               sent.ok() ? "" : ": ", sent.message()));
  }
  if (hasher.Finish() != file.etag) {
    return absl::UnavailableError(absl::StrCat(file.name, " arrived with the wrong checksum"));
  }
  return absl::OkStatus();
}

}  // namespace tabgen
