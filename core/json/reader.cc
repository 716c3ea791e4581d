#include "core/json/reader.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"

#include "core/json/maps.h"
#include "core/json/record_parser.h"
#include "core/json/records.h"
#include "core/status_macros.h"
#include "core/text_input.h"

namespace tabgen {
namespace {

// Each finds the maps inside those that the one before found.
constexpr int kMostReadings = 8;

// Stops early with RESOURCE_EXHAUSTED if there are too many keys or cells.
absl::Status ReadOnce(std::string_view text, const ReadLimits& limits, Place& records) {
  JsonRecords splitter(text);
  RecordParser parser(text, limits, records);
  while (true) {
    ASSIGN_OR_RETURN(const std::string_view record, splitter.Next());
    if (record.empty()) return absl::OkStatus();
    if (records.object_count == limits.rows) {
      return LineError(text, record.data() - text.data(), limits.PastRows());
    }
    RETURN_IF_ERROR(parser.Add(record));
  }
}

absl::Status ReadWithMaps(std::string_view text, const ReadLimits& limits, Place& records) {
  for (int reading = 1;; ++reading) {
    const absl::Status status = ReadOnce(text, limits, records);
    const bool too_large = absl::IsResourceExhausted(status);
    if ((!status.ok() && !too_large) || reading == kMostReadings || !FindMaps(records)) {
      return too_large ? absl::InvalidArgumentError(status.message()) : status;
    }
    records.ClearValues();
  }
}

bool HoldsRecords(const std::unique_ptr<Place>& place) {
  return place->item != nullptr && !place->is_map && place->item->object_count > 0 &&
         place->item->object_count == std::ssize(place->item->forms);
}

// Whether the text is a single object.
bool IsWrapper(std::string_view text) {
  JsonRecords splitter(text);
  if (splitter.in_array() || splitter.Next().value_or("").empty()) return false;
  return splitter.Next().value_or("?").empty();
}

absl::Status ReadWrapped(std::string_view text, const ReadLimits& limits, Place& records) {
  Place wrapper;
  RETURN_IF_ERROR(ReadWithMaps(text, limits, wrapper));
  if (std::ranges::count_if(wrapper.members, HoldsRecords) != 1) {
    return absl::InvalidArgumentError(
        "the file is one object, and not an array of records; save the rows as [{...}, {...}], as "
        "pandas does with orient=\"records\"");
  }
  Place& array = **std::ranges::find_if(wrapper.members, HoldsRecords);
  if (array.item->object_count > limits.rows) {
    return absl::InvalidArgumentError(absl::StrCat("the file ", limits.PastRows()));
  }
  if (records.members.empty()) {
    records = std::move(*array.item);
    return absl::OkStatus();
  }
  // Only now is it known where the expected places belong.
  wrapper.ClearValues();
  *array.item = std::move(records);
  RETURN_IF_ERROR(ReadWithMaps(text, limits, wrapper));
  records = std::move(*array.item);
  return absl::OkStatus();
}

}  // namespace

absl::Status ReadJson(std::string text, v1::FileFormat format, const ReadLimits& limits,
                      Place& records) {
  const size_t size = text.size();
  text.append(RecordParser::kPadding, ' ');
  const std::string_view unpadded(text.data(), size);
  return format == v1::FILE_FORMAT_JSON && IsWrapper(unpadded)
             ? ReadWrapped(unpadded, limits, records)
             : ReadWithMaps(unpadded, limits, records);
}

}  // namespace tabgen
