#include "client/cli/profile/profile_json.h"

#include <string>
#include <utility>

#include "absl/container/node_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "google/protobuf/util/json_util.h"
#include "google/protobuf/wrappers.pb.h"

#include "client/cli/display.h"
#include "client/cli/layout_display.h"

namespace tabgen {
namespace {

std::string MessageJson(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  options.always_print_fields_with_no_presence = true;
  options.preserve_proto_field_names = true;
  options.unquote_int64_if_possible = true;
  std::string json;
  // It fails only on values that a message which was parsed cannot hold.
  google::protobuf::util::MessageToJsonString(message, &json, options).IgnoreError();
  return json;
}

std::string Json(const std::string& text) {
  google::protobuf::StringValue value;
  value.set_value(text);
  return MessageJson(value);
}

std::string Json(const NamedColumn& named) {
  const v1::Column& column = *named.column;
  return absl::StrCat(R"({"name":)", Json(named.name), R"(,"type":)", Json(Word(column.type())),
                      R"(,"format":)", Json(CellFormat(column)), R"(,"distinct":)",
                      column.distinct_count(), R"(,"missing":)", column.missing_count(),
                      R"(,"protected_share":)", column.protected_share(), "}");
}

std::string Json(v1::Fact fact) {
  if (fact.has_polygon()) fact.mutable_polygon()->clear_geojson();
  return MessageJson(fact);
}

// A table can have 100,000 dependencies but only a few names, so each name is encoded once.
class DependencyJson {
 public:
  std::string operator()(const v1::Dependency& dependency) {
    const auto append_name = [this](std::string* out, const std::string& name) {
      *out += Name(name);
    };
    return absl::StrCat(R"({"lhs":[)", absl::StrJoin(dependency.lhs(), ",", append_name),
                        R"(],"rhs":)", Name(dependency.rhs()), R"(,"evidence":)",
                        dependency.evidence(), R"(,"coverage":)", dependency.coverage(),
                        R"(,"enforced":)", dependency.enforced() ? "true" : "false", "}");
  }

 private:
  const std::string& Name(const std::string& name) {
    std::string& json = names_[name];
    if (json.empty()) json = Json(name);
    return json;
  }

  absl::node_hash_map<std::string, std::string> names_;
};

// One item a line, so that the output also suits grep.
void PrintArray(const char* key, const auto& items, auto to_json, std::ostream& out) {
  out << "  \"" << key << "\": [";
  const char* separator = "\n    ";
  for (const auto& item : items) out << std::exchange(separator, ",\n    ") << to_json(item);
  out << "\n  ],\n";
}

}  // namespace

void PrintProfileJson(const v1::Profile& profile, const std::vector<v1::Dependency>& dependencies,
                      std::ostream& out) {
  const v1::TableLayout& layout = profile.layout();
  const bool is_delimited = layout.storage().format() == v1::FILE_FORMAT_UNSPECIFIED;
  const auto print = [&](const char* key, const auto& value) {
    out << "  \"" << key << "\": " << value << ",\n";
  };
  out << "{\n";
  print("rows", profile.row_count());
  print("format", Json(is_delimited ? "delimited" : Word(layout.storage().format())));
  if (is_delimited) {
    print("separator", Json(layout.dialect().separator()));
    print("decimal_mark", Json(DecimalMark(layout)));
  }
  const auto json = [](const auto& item) { return Json(item); };
  PrintArray("columns", AllColumns(layout), json, out);
  PrintArray("dependencies", dependencies, DependencyJson(), out);
  PrintArray("facts", profile.facts(), json, out);
  PrintArray("order", profile.order(), json, out);
  out << "  \"complete\": " << (profile.complete() ? "true" : "false") << "\n}\n";
}

}  // namespace tabgen
