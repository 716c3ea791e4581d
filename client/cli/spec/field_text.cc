#include "client/cli/spec/field_text.h"

#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "absl/time/time.h"
#include "google/protobuf/duration.pb.h"
#include "google/protobuf/reflection.h"
#include "google/protobuf/text_format.h"
#include "google/protobuf/util/time_util.h"
#include "utf8_validity.h"

#include "core/quoted.h"

namespace tabgen {
namespace {

namespace pb = google::protobuf;
using pb::util::TimeUtil;

// Stores a value, if there is one, in a field that may be repeated. Returns whether there was.
template <typename T, typename Stored>
bool Store(pb::Message& message, const pb::FieldDescriptor& field, const std::optional<T>& value,
           void (pb::Reflection::*set)(pb::Message*, const pb::FieldDescriptor*, Stored) const) {
  if (!value) return false;
  const pb::Reflection& reflection = *message.GetReflection();
  if (field.is_repeated()) {
    reflection.GetMutableRepeatedFieldRef<T>(&message, &field).Add(*value);
  } else {
    (reflection.*set)(&message, &field, *value);
  }
  return true;
}

template <typename Integer>
std::optional<Integer> ParseInteger(std::string_view text) {
  Integer number = 0;
  return absl::SimpleAtoi(text, &number) ? std::optional(number) : std::nullopt;
}

std::optional<double> ParseDouble(std::string_view text) {
  double number = 0;
  const bool is_number = absl::SimpleAtod(text, &number) && std::isfinite(number);
  return is_number ? std::optional(number) : std::nullopt;
}

std::optional<bool> ParseBool(std::string_view text) {
  bool truth = false;
  return absl::SimpleAtob(text, &truth) ? std::optional(truth) : std::nullopt;
}

std::optional<std::string> ParseString(std::string_view text) {
  return utf8_range::IsStructurallyValid(text) ? std::optional(std::string(text)) : std::nullopt;
}

std::optional<int32_t> ParseEnum(const pb::EnumDescriptor& type, std::string_view text) {
  const std::string word = absl::StrReplaceAll(text, {{"-", "_"}});
  for (int i = 0; i < type.value_count(); ++i) {
    const pb::EnumValueDescriptor& value = *type.value(i);
    if (word == value.name() || absl::EqualsIgnoreCase(word, EnumWord(value)))
      return value.number();
  }
  return std::nullopt;
}

bool StoreDuration(pb::Message& message, const pb::FieldDescriptor& field, std::string_view text) {
  constexpr absl::Duration kLongest = absl::Hours(24 * 365);
  absl::Duration time;
  if (!absl::ParseDuration(text, &time) || time < absl::Milliseconds(1) || time > kLongest) {
    return false;
  }
  message.GetReflection()
      ->MutableMessage(&message, &field)
      ->CopyFrom(TimeUtil::MillisecondsToDuration(absl::ToInt64Milliseconds(time)));
  return true;
}

}  // namespace

std::string EnumWord(const pb::EnumValueDescriptor& value) {
  const std::string_view prefix = absl::StripSuffix(value.type()->value(0)->name(), "UNSPECIFIED");
  return absl::AsciiStrToLower(absl::StripPrefix(value.name(), prefix));
}

std::string EnumWords(const pb::EnumDescriptor& type) {
  std::vector<std::string> words;
  for (int i = 1; i + 1 < type.value_count(); ++i) words.push_back(EnumWord(*type.value(i)));
  return absl::StrCat(absl::StrJoin(words, ", "), " or ",
                      EnumWord(*type.value(type.value_count() - 1)));
}

bool IsScalar(const pb::FieldDescriptor& field) {
  return field.message_type() == nullptr || field.message_type() == pb::Duration::descriptor();
}

absl::Status SetField(pb::Message& message, const pb::FieldDescriptor& field, std::string_view text,
                      std::string_view label) {
  const auto require = [&](bool is_stored, std::string_view wanted) {
    if (is_stored) return absl::OkStatus();
    return absl::InvalidArgumentError(
        absl::StrCat(label, " takes ", wanted, ", and not ", Quoted(text)));
  };
  const auto store = [&](const auto& value, auto set) { return Store(message, field, value, set); };
  switch (field.cpp_type()) {
    case pb::FieldDescriptor::CPPTYPE_STRING: {
      using Set =
          void (pb::Reflection::*)(pb::Message*, const pb::FieldDescriptor*, std::string) const;
      return require(store(ParseString(text), Set{&pb::Reflection::SetString}), "UTF-8 text");
    }
    case pb::FieldDescriptor::CPPTYPE_INT32:
      return require(store(ParseInteger<int32_t>(text), &pb::Reflection::SetInt32),
                     "a whole number below two billion");
    case pb::FieldDescriptor::CPPTYPE_INT64:
      return require(store(ParseInteger<int64_t>(text), &pb::Reflection::SetInt64),
                     "a whole number");
    case pb::FieldDescriptor::CPPTYPE_UINT64:
      return require(store(ParseInteger<uint64_t>(text), &pb::Reflection::SetUInt64),
                     "a whole number, 0 or more");
    case pb::FieldDescriptor::CPPTYPE_DOUBLE:
      return require(store(ParseDouble(text), &pb::Reflection::SetDouble), "a number");
    case pb::FieldDescriptor::CPPTYPE_BOOL:
      return require(store(ParseBool(text), &pb::Reflection::SetBool), "true or false");
    case pb::FieldDescriptor::CPPTYPE_ENUM:
      return require(store(ParseEnum(*field.enum_type(), text), &pb::Reflection::SetEnumValue),
                     EnumWords(*field.enum_type()));
    case pb::FieldDescriptor::CPPTYPE_MESSAGE:
      return require(StoreDuration(message, field, text),
                     "a length of time, such as 90s, 10m or 1h30m");
    default:
      return absl::UnimplementedError(absl::StrCat("no spec has a ", field.type_name(), " field"));
  }
}

absl::Status SetFieldAt(pb::Message& message, std::string_view path, std::string_view text,
                        std::string_view label) {
  const size_t dot = path.find('.');
  const pb::FieldDescriptor* field = message.GetDescriptor()->FindFieldByName(path.substr(0, dot));
  if (field == nullptr) return absl::InternalError(absl::StrCat(label, " names no field"));
  if (dot == std::string_view::npos) return SetField(message, *field, text, label);
  return SetFieldAt(*message.GetReflection()->MutableMessage(&message, field), path.substr(dot + 1),
                    text, label);
}

std::string FieldText(const pb::Message& message, const pb::FieldDescriptor& field, int index) {
  const pb::Reflection& reflection = *message.GetReflection();
  const bool is_item = field.is_repeated();
  switch (field.cpp_type()) {
    case pb::FieldDescriptor::CPPTYPE_STRING:
      return is_item ? reflection.GetRepeatedString(message, &field, index)
                     : reflection.GetString(message, &field);
    case pb::FieldDescriptor::CPPTYPE_ENUM:
      return EnumWord(is_item ? *reflection.GetRepeatedEnum(message, &field, index)
                              : *reflection.GetEnum(message, &field));
    case pb::FieldDescriptor::CPPTYPE_MESSAGE:
      return absl::FormatDuration(absl::Milliseconds(TimeUtil::DurationToMilliseconds(
          pb::DownCastMessage<pb::Duration>(reflection.GetMessage(message, &field)))));
    default:
      std::string text;
      pb::TextFormat::PrintFieldValueToString(message, &field, index, &text);
      return text;
  }
}

}  // namespace tabgen
