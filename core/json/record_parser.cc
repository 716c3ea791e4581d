#include "core/json/record_parser.h"

#include <cstdint>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "simdjson.h"

#include "core/json/tokens.h"
#include "core/quoted.h"
#include "core/text_input.h"

namespace tabgen {

namespace json = simdjson::ondemand;

static_assert(RecordParser::kPadding >= simdjson::SIMDJSON_PADDING);

// Its methods return false once they have set `failure_`, which is cheaper than a status a value.
class RecordParser::Walker {
 public:
  Walker(std::string_view text, const ReadLimits& limits, Place& records)
      : text_(text), limits_(limits), records_(records), places_(records.CountPlaces()) {}

  absl::Status Add(std::string_view record) {
    at_ = record.data();
    ++record_number_;
    json::document document;
    json::object object;
    if (Check(parser_.iterate(record, record.size() + kPadding).get(document)) &&
        Check(document.get_object().get(object)) && AddObject(object, records_, 1) &&
        !document.at_end()) {
      Check(simdjson::TRAILING_CONTENT);
    }
    return failure_;
  }

 private:
  bool AddValue(json::value value, Place& place, int depth) {
    const std::string_view token = absl::StripTrailingAsciiWhitespace(value.raw_json_token());
    at_ = token.data();
    if (++cells_ > limits_.cells) return FailAsTooLarge(limits_.PastCells());
    if (token.starts_with('"')) {
      std::string_view text;
      // Cutting a text short can split an emoji's pair of escapes. U+FFFD stands for the half.
      if (!Check(value.get_string(/*allow_replacement=*/true).get(text))) return false;
      place.forms.push_back(Form::kString);
      place.scalars.Add(text);
      return true;
    }
    if (token == "{" || token == "[") {
      if (depth == limits_.depth) return Fail(limits_.PastDepth());
      return token == "{" ? AddObjectOrMap(value, place, depth + 1)
                          : AddArray(value, place, depth + 1);
    }
    if (token == "null") {
      place.forms.push_back(Form::kNull);
      return true;
    }
    if (!IsJsonLiteral(token)) {
      return Fail(absl::StrCat("has ", Quoted(token),
                               " where a JSON value belongs; put text in double quotes"));
    }
    place.forms.push_back(token == "true" || token == "false" ? Form::kBoolean : Form::kNumber);
    place.scalars.Add(token);
    return true;
  }

  bool AddObjectOrMap(json::value value, Place& place, int depth) {
    json::object object;
    if (!Check(value.get_object().get(object))) return false;
    place.forms.push_back(place.is_map ? Form::kList : Form::kObject);
    if (!place.is_map) return AddObject(object, place, depth);

    Place& entries = *place.item;
    Place& keys = entries.Member("key");
    Place& values = entries.Member("value");
    int32_t size = 0;
    for (auto member : object) {
      std::string_view key;
      if (!Check(member.unescaped_key(/*allow_replacement=*/true).get(key))) return false;
      ++size;
      ++entries.object_count;
      entries.forms.push_back(Form::kObject);
      keys.forms.push_back(Form::kString);
      keys.scalars.Add(key);
      if (!Check(member.value().get(value)) || !AddValue(value, values, depth)) return false;
    }
    place.lengths.push_back(size);
    return true;
  }

  bool AddObject(json::object object, Place& place, int depth) {
    const int64_t earlier = place.object_count++;
    Place* previous = nullptr;
    for (auto field : object) {
      std::string_view key;
      json::value value;
      if (!Check(field.unescaped_key(/*allow_replacement=*/true).get(key)) ||
          !Check(field.value().get(value))) {
        return false;
      }
      Place*& member = previous != nullptr ? previous->next : place.first;
      if (member == nullptr || member->key != key) {
        places_ -= std::ssize(place.members);
        member = &place.Member(key);
        places_ += std::ssize(place.members);
        if (previous != nullptr) member->predecessors.insert(previous);
        // Objects that are always there make no column, so the exact count is taken later.
        if (places_ > 2 * limits_.columns) return FailAsTooLarge(limits_.PastColumns());
      }
      const int64_t absences = earlier - std::ssize(member->forms);
      if (absences < 0) {
        return Fail(absl::StrCat("has the key ", Quoted(key), " twice in one object; remove one"));
      }
      if (absences > 0) member->forms.resize(earlier, Form::kAbsent);
      cells_ += absences;
      previous = member;
      if (!AddValue(value, *member, depth)) return false;
    }
    return true;
  }

  bool AddArray(json::value value, Place& place, int depth) {
    json::array array;
    if (!Check(value.get_array().get(array))) return false;
    places_ += place.item == nullptr;
    if (places_ > 2 * limits_.columns) return FailAsTooLarge(limits_.PastColumns());
    Place& item = place.Item();
    int32_t length = 0;
    for (auto element : array) {
      // An empty one is how PHP writes an empty map.
      if (place.is_map) return Fail("has an array where other records have a map; use one of them");
      if (!Check(element.get(value)) || !AddValue(value, item, depth)) return false;
      ++length;
    }
    place.forms.push_back(Form::kList);
    place.lengths.push_back(length);
    return true;
  }

  bool Check(simdjson::error_code error) {
    if (error == simdjson::SUCCESS) return true;
    std::string_view cause =
        "a comma, a colon, a bracket or a key's double quotes are out of place";
    if (error == simdjson::STRING_ERROR) cause = "a string has an unknown escape";
    if (error == simdjson::UNESCAPED_CHARS) cause = "a string holds a tab or a control character";
    if (error == simdjson::MEMALLOC) cause = "a record is too large to parse";
    return Fail(absl::StrCat("is not JSON: ", cause, "; correct it, or export the file again"));
  }

  bool Fail(std::string_view problem) {
    // A file may be one long line.
    failure_ = LineError(text_, at_ - text_.data(),
                         absl::StrCat("(record ", record_number_, ") ", problem));
    return false;
  }

  bool FailAsTooLarge(std::string_view problem) {
    Fail(problem);
    failure_ = absl::ResourceExhaustedError(failure_.message());
    return false;
  }

  std::string_view text_;
  ReadLimits limits_;
  Place& records_;
  int64_t places_;
  int64_t cells_ = 0;
  int64_t record_number_ = 0;
  json::parser parser_;
  // The latest value, which an error is at or soon after.
  const char* at_ = nullptr;
  absl::Status failure_;
};

RecordParser::RecordParser(std::string_view text, const ReadLimits& limits, Place& records)
    : walker_(std::make_unique<Walker>(text, limits, records)) {}

RecordParser::~RecordParser() = default;

absl::Status RecordParser::Add(std::string_view record) { return walker_->Add(record); }

}  // namespace tabgen
