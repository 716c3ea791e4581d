#include "client/cli/spec/unknown_key.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace tabgen {
namespace {

using google::protobuf::Descriptor;

size_t EditDistance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const size_t replaced = std::exchange(diagonal, row[i]) + (c == to[i - 1] ? 0 : 1);
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

// Adds the paths of all fields below `type` that are called `key`.
void FindPaths(std::string_view key, const Descriptor& type, const std::string& prefix,
               std::vector<std::string>& paths) {
  for (int i = 0; i < type.field_count(); ++i) {
    const std::string path = absl::StrCat(prefix, type.field(i)->name());
    if (type.field(i)->name() == key) paths.push_back(path);
    if (const Descriptor* inner = type.field(i)->message_type()) {
      FindPaths(key, *inner, path + ".", paths);
    }
  }
}

}  // namespace

std::string AdviseOnKey(std::string_view key, const Descriptor& type, const Descriptor& root) {
  const std::string lower = absl::AsciiStrToLower(key);
  std::vector<std::string_view> keys(type.field_count());
  for (int i = 0; i < type.field_count(); ++i) keys[i] = type.field(i)->name();
  // A missing first word, as in `public` for `is_public`, is one slip.
  const auto slips = [&](std::string_view known) {
    return absl::EndsWith(known, "_" + lower) ? 1 : EditDistance(lower, known);
  };
  const std::string_view nearest = *std::ranges::min_element(keys, {}, slips);
  std::vector<std::string> paths;
  FindPaths(lower, root, "", paths);
  if (slips(nearest) <= (paths.empty() ? std::max<size_t>(2, nearest.size() / 2) : 1)) {
    return absl::StrCat("did you mean ", nearest, "?");
  }
  if (!paths.empty()) return "it belongs at " + absl::StrJoin(paths, " or ");
  return "the keys here are " + absl::StrJoin(keys, ", ");
}

}  // namespace tabgen
