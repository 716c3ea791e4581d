// Fetches a page from a server that the test has started.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>

#include "curl/curl.h"

namespace tabgen {

// Throws if there is no answer.
inline std::string HttpGet(const std::string& url) {
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl(curl_easy_init(),
                                                                 curl_easy_cleanup);
  std::string body;
  const curl_write_callback append = [](char* bytes, size_t /*one*/, size_t count, void* out) {
    static_cast<std::string*>(out)->append(bytes, count);
    return count;
  };
  curl_easy_setopt(curl.get(), CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl.get(), CURLOPT_NOPROXY, "*");
  curl_easy_setopt(curl.get(), CURLOPT_WRITEFUNCTION, append);
  curl_easy_setopt(curl.get(), CURLOPT_WRITEDATA, &body);
  if (curl_easy_perform(curl.get()) != CURLE_OK) throw std::runtime_error("cannot get " + url);
  return body;
}

}  // namespace tabgen
