#include "worker/jobs/hub_settings.h"

#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <initializer_list>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"

namespace tabgen {
namespace {

namespace fs = std::filesystem;

// The first of these variables that is set and not empty.
std::string FirstOf(std::initializer_list<const char*> names, const std::string& otherwise = "") {
  for (const char* name : names) {
    if (const char* value = std::getenv(name); value != nullptr && *value != '\0') return value;
  }
  return otherwise;
}

fs::path UserHome() {
  const passwd* user = getpwuid(getuid());
  return FirstOf({"HOME"}, user == nullptr ? "." : user->pw_dir);
}

fs::path FirstPathOf(std::initializer_list<const char*> names, const fs::path& otherwise) {
  const std::string path = FirstOf(names, otherwise);
  return path.starts_with("~/") ? UserHome() / path.substr(2) : fs::path(path);
}

int64_t Timeout(const char* name) {
  constexpr int64_t kDefault = 10;
  constexpr int64_t kLongest = 3600;  // libcurl refuses very large values.
  int64_t seconds = 0;
  if (!absl::SimpleAtoi(FirstOf({name}), &seconds) || seconds <= 0) return kDefault;
  return std::min(seconds, kLongest);
}

bool IsTrue(const std::string& text) {
  const std::string word = absl::AsciiStrToLower(text);
  return word == "1" || word == "on" || word == "yes" || word == "true";
}

std::string Token(const fs::path& home) {
  std::string token = FirstOf({"HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"});
  if (token.empty()) std::ifstream(FirstPathOf({"HF_TOKEN_PATH"}, home / "token")) >> token;
  // It goes into a header, where a line break would start another.
  std::erase_if(token, [](char c) { return !absl::ascii_isgraph(c); });
  return token;
}

}  // namespace

HubSettings HubSettings::FromEnvironment() {
  const fs::path home = FirstPathOf(
      {"HF_HOME"}, FirstPathOf({"XDG_CACHE_HOME"}, UserHome() / ".cache") / "huggingface");
  std::string endpoint = FirstOf({"HF_ENDPOINT"}, "https://huggingface.co");
  while (endpoint.ends_with('/')) endpoint.pop_back();
  return {
      .endpoint = endpoint,
      .cache = FirstPathOf({"HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE"}, home / "hub"),
      .token = Token(home),
      .ca_bundle = FirstOf({"REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE"}),
      .offline = IsTrue(FirstOf({"HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"})),
      .metadata_timeout_seconds = Timeout("HF_HUB_ETAG_TIMEOUT"),
      .download_timeout_seconds = Timeout("HF_HUB_DOWNLOAD_TIMEOUT"),
  };
}

}  // namespace tabgen
