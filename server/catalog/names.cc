#include "server/catalog/names.h"

#include <algorithm>

#include "absl/random/random.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace tabgen {
namespace {

constexpr size_t kMaxIdLength = 128;
constexpr size_t kMaxKeyLength = 256;

bool IsId(std::string_view id) {
  return !id.empty() && id.size() <= kMaxIdLength && std::ranges::all_of(id, [](char c) {
    return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.';
  });
}

}  // namespace

std::string RandomId() {
  // Crockford's base 32, which leaves out the letters that are easily misread.
  constexpr std::string_view kAlphabet = "0123456789abcdefghjkmnpqrstvwxyz";
  thread_local absl::BitGen random;
  std::string id(12, ' ');
  for (char& c : id) c = kAlphabet[absl::Uniform<size_t>(random, 0, kAlphabet.size())];
  return id;
}

std::string RandomName(std::string_view collection) {
  return absl::StrCat(collection, "/", RandomId());
}

std::string_view IdOf(std::string_view name) { return name.substr(name.find('/') + 1); }

absl::Status CheckName(std::string_view collection, std::string_view name) {
  std::string_view id = name;
  if (absl::ConsumePrefix(&id, collection) && absl::ConsumePrefix(&id, "/") && IsId(id)) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(absl::StrCat(
      "'", absl::CHexEscape(name.substr(0, kMaxKeyLength)), "' is not a valid name; write ",
      collection, "/ID, where ID is 1 to ", kMaxIdLength, " letters, digits, '-', '_' or '.'"));
}

absl::Status CheckKey(std::string_view field, std::string_view key) {
  if (key.size() <= kMaxKeyLength && std::ranges::none_of(key, absl::ascii_iscntrl)) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(absl::StrCat(field, " must be at most ", kMaxKeyLength,
                                                 " bytes, with no control characters"));
}

}  // namespace tabgen
