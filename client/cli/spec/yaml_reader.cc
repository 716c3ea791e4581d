#include "client/cli/spec/yaml_reader.h"

#include <cstdint>
#include <format>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "yaml-cpp/yaml.h"

#include "client/cli/spec/field_text.h"
#include "client/cli/spec/unknown_key.h"
#include "core/quoted.h"
#include "core/status_macros.h"

namespace tabgen {
namespace {

namespace pb = google::protobuf;

absl::Status ErrorAt(const YAML::Mark& mark, std::string_view problem) {
  return absl::InvalidArgumentError(absl::StrCat("line ", mark.line + 1, ": ", problem));
}

// Shows the line, since the parser's words say little, and a tab looks like spaces in an editor.
absl::Status SyntaxError(std::string_view text, const YAML::Exception& error) {
  const std::vector<std::string_view> lines = absl::StrSplit(text, '\n');
  const std::string_view line =
      static_cast<size_t>(error.mark.line) < lines.size() ? lines[error.mark.line] : "";
  return ErrorAt(
      error.mark,
      absl::StrCat("this is neither YAML nor JSON (", error.msg, " in ", Quoted(line),
                   "); indent with spaces, and put text that has punctuation in quotes"));
}

// The UTF-16 code unit of a `\uXXXX` at the start of `text`, or 0.
uint32_t EscapedUnit(std::string_view text) {
  uint32_t unit = 0;
  const bool is_escape = text.size() >= 6 && text.starts_with("\\u");
  return is_escape && absl::SimpleHexAtoi(text.substr(2, 4), &unit) ? unit : 0;
}

// JSON escapes a character beyond U+FFFF as a pair of surrogates, which yaml-cpp refuses.
std::string JoinSurrogates(std::string_view json) {
  std::string yaml;
  while (!json.empty()) {
    const uint32_t high = EscapedUnit(json) - 0xD800;
    const uint32_t low = high < 0x400 ? EscapedUnit(json.substr(6)) - 0xDC00 : 0x400;
    if (low < 0x400) {
      yaml += std::format("\\U{:08X}", 0x10000 + high * 0x400 + low);
      json.remove_prefix(12);
    } else {
      const std::string_view next = json.substr(0, json.front() == '\\' ? 2 : 1);
      yaml += next;
      json.remove_prefix(next.size());
    }
  }
  return yaml;
}

const pb::FieldDescriptor* FindField(const pb::Descriptor& type, std::string_view key) {
  const pb::FieldDescriptor* field = type.FindFieldByName(absl::StrReplaceAll(key, {{"-", "_"}}));
  return field != nullptr ? field : type.FindFieldByCamelcaseName(key);
}

class Reader {
 public:
  explicit Reader(const pb::Descriptor& root) : root_(root) {}

  // `label` is what errors call the message.
  absl::Status ReadMessage(const YAML::Node& node, std::string_view label,
                           pb::Message& message) const {
    if (node.IsNull()) return absl::OkStatus();
    const pb::Descriptor& type = *message.GetDescriptor();
    if (!node.IsMap()) {
      return ErrorAt(node.Mark(), absl::StrCat(label, " takes keys with values, such as `",
                                               type.field(0)->name(), ": ...`"));
    }
    absl::flat_hash_set<const pb::FieldDescriptor*> seen;
    for (const auto& entry : node) {
      const std::string& key = entry.first.Scalar();
      const YAML::Mark mark = entry.first.Mark();
      const pb::FieldDescriptor* field = FindField(type, key);
      if (field == nullptr) {
        return ErrorAt(mark, absl::StrCat(label, " has no key ", Quoted(key), "; ",
                                          AdviseOnKey(key, type, root_)));
      }
      if (!seen.insert(field).second) {
        return ErrorAt(mark, absl::StrCat(key, " is given twice; keep one"));
      }
      if (const pb::FieldDescriptor* rival = Rival(message, *field)) {
        return ErrorAt(mark, absl::StrCat(key, " cannot stand beside ", rival->name(),
                                          "; begin a new item with `-`"));
      }
      RETURN_IF_ERROR(ReadField(entry.second, *field, message));
    }
    return absl::OkStatus();
  }

 private:
  // The field of the same oneof that is set already, if any.
  static const pb::FieldDescriptor* Rival(const pb::Message& message,
                                          const pb::FieldDescriptor& field) {
    const pb::OneofDescriptor* choice = field.real_containing_oneof();
    if (choice == nullptr) return nullptr;
    return message.GetReflection()->GetOneofFieldDescriptor(message, choice);
  }

  absl::Status ReadField(const YAML::Node& node, const pb::FieldDescriptor& field,
                         pb::Message& message) const {
    // A key with no value is as good as absent, but a bare `evaluate:` still asks for that stage.
    if (node.IsNull() && (field.is_repeated() || IsScalar(field))) return absl::OkStatus();
    if (!field.is_repeated() || !node.IsSequence()) return ReadValue(node, field, message);
    for (const YAML::Node& item : node) RETURN_IF_ERROR(ReadValue(item, field, message));
    return absl::OkStatus();
  }

  absl::Status ReadValue(const YAML::Node& node, const pb::FieldDescriptor& field,
                         pb::Message& message) const {
    if (!IsScalar(field)) {
      const pb::Reflection& reflection = *message.GetReflection();
      if (!field.is_repeated()) {
        return ReadMessage(node, field.name(), *reflection.MutableMessage(&message, &field));
      }
      return ReadMessage(node, absl::StrCat("an item of ", field.name()),
                         *reflection.AddMessage(&message, &field));
    }
    if (!node.IsScalar()) {
      const char* found = node.IsNull() ? "null" : "a list or keys";
      return ErrorAt(node.Mark(), absl::StrCat(field.name(), " takes a plain value, and not ",
                                               found, "; if that is text, put it in quotes"));
    }
    const absl::Status status = SetField(message, field, node.Scalar(), field.name());
    return status.ok() ? status : ErrorAt(node.Mark(), status.message());
  }

  const pb::Descriptor& root_;
};

}  // namespace

absl::Status ReadYaml(std::string_view text, pb::Message& message) {
  const bool is_json = absl::StripLeadingAsciiWhitespace(text).starts_with('{');
  std::vector<YAML::Node> documents;
  try {
    documents = YAML::LoadAll(is_json ? JoinSurrogates(text) : std::string(text));
  } catch (const YAML::Exception& error) {
    return SyntaxError(text, error);
  }
  if (documents.empty()) return absl::OkStatus();
  if (documents.size() > 1) {
    return ErrorAt(documents[1].Mark(), "a second document begins here; a file holds one spec");
  }
  return Reader(*message.GetDescriptor()).ReadMessage(documents.front(), "a spec", message);
}

}  // namespace tabgen
