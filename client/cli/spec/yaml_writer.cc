#include "client/cli/spec/yaml_writer.h"

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "yaml-cpp/emitter.h"

#include "client/cli/printable.h"
#include "client/cli/spec/field_text.h"

namespace tabgen {
namespace {

namespace pb = google::protobuf;

std::string InlineField(const pb::Message& message, const pb::FieldDescriptor& field);

// As `{key: value, key: value}`.
std::string InlineMessage(const pb::Message& message) {
  std::vector<const pb::FieldDescriptor*> fields;
  message.GetReflection()->ListFields(message, &fields);
  const auto append = [&](std::string* out, const pb::FieldDescriptor* field) {
    absl::StrAppend(out, field->name(), ": ", InlineField(message, *field));
  };
  return absl::StrCat("{", absl::StrJoin(fields, ", ", append), "}");
}

// `index` is -1 unless the field is repeated.
std::string InlineValue(const pb::Message& message, const pb::FieldDescriptor& field, int index) {
  if (IsScalar(field)) return YamlScalar(FieldText(message, field, index));
  const pb::Reflection& reflection = *message.GetReflection();
  return InlineMessage(field.is_repeated() ? reflection.GetRepeatedMessage(message, &field, index)
                                           : reflection.GetMessage(message, &field));
}

std::string InlineField(const pb::Message& message, const pb::FieldDescriptor& field) {
  if (!field.is_repeated()) return InlineValue(message, field, -1);
  std::vector<std::string> items(message.GetReflection()->FieldSize(message, &field));
  for (int i = 0; i < std::ssize(items); ++i) items[i] = InlineValue(message, field, i);
  return absl::StrCat("[", absl::StrJoin(items, ", "), "]");
}

class Writer {
 public:
  explicit Writer(const YamlComments& comments) : comments_(comments) {}

  void WriteMessage(const pb::Message& message, const std::string& prefix,
                    const std::string& indent) {
    const pb::Reflection& reflection = *message.GetReflection();
    for (int i = 0; i < message.GetDescriptor()->field_count(); ++i) {
      const pb::FieldDescriptor& field = *message.GetDescriptor()->field(i);
      const std::string path = absl::StrCat(prefix, field.name());
      if (field.is_repeated() ? reflection.FieldSize(message, &field) == 0
                              : !reflection.HasField(message, &field)) {
        WriteExample(path, indent);
        continue;
      }
      absl::StrAppend(&yaml_, indent, field.name(), ":");
      if (IsScalar(field)) {
        absl::StrAppend(&yaml_, " ", InlineField(message, field), "\n");
      } else if (field.is_repeated()) {
        WriteItems(message, field, path, indent + "  ");
      } else {
        yaml_ += "\n";
        WriteMessage(reflection.GetMessage(message, &field), path + ".", indent + "  ");
      }
    }
  }

  const std::string& yaml() const { return yaml_; }

 private:
  void WriteExample(const std::string& path, const std::string& indent) {
    const auto example = comments_.examples.find(path);
    if (example == comments_.examples.end()) return;
    for (const std::string_view line : absl::StrSplit(example->second, '\n')) {
      absl::StrAppend(&yaml_, indent, "# ", Printable(line), "\n");
    }
  }

  void WriteItems(const pb::Message& message, const pb::FieldDescriptor& field,
                  const std::string& path, const std::string& indent) {
    constexpr size_t kRemarkColumn = 56;
    yaml_ += "\n";
    for (int i = 0; i < message.GetReflection()->FieldSize(message, &field); ++i) {
      std::string line = absl::StrCat(indent, "- ", InlineValue(message, field, i));
      if (const auto remark = comments_.remarks.find(absl::StrCat(path, ".", i));
          remark != comments_.remarks.end()) {
        line.resize(std::max(line.size(), kRemarkColumn), ' ');
        absl::StrAppend(&line, "  # ", Printable(remark->second));
      }
      absl::StrAppend(&yaml_, line, "\n");
    }
  }

  const YamlComments& comments_;
  std::string yaml_;
};

}  // namespace

std::string YamlScalar(std::string_view text) {
  const auto is_plain = [](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains("_./-", c);
  };
  if (!text.empty() && text.front() != '-' && std::ranges::all_of(text, is_plain) &&
      !absl::EqualsIgnoreCase(text, "null")) {
    return std::string(text);
  }
  YAML::Emitter emitter;
  emitter << YAML::DoubleQuoted << std::string(text);
  return emitter.c_str();
}

std::string WriteYaml(const pb::Message& message, const YamlComments& comments) {
  Writer writer(comments);
  writer.WriteMessage(message, "", "");
  return writer.yaml();
}

}  // namespace tabgen
