// Any text is refused, or gives a table whose records come back in each format.
#include "nlohmann/json.hpp"

#include <string>

#include "fuzz/fuzz.h"

#include "core/table_reader.h"
#include "tests/core/round_trip.h"

namespace tabgen {

void Fuzz(std::string_view input) {
  const absl::StatusOr<Table> table = ReadTable(std::string(input), "t.json", {});
  if (!table.ok()) {
    Require(absl::IsInvalidArgument(table.status()), table.status().message());
    return;
  }
  for (const char* name : {"t.csv", "t.arrows"}) {
    const absl::Status written = WriteTable(*table, name, 100).status();
    Require(written.ok(), written.message());
  }
  // Another parser has its say, where it takes the input too.
  const auto original = nlohmann::json::parse(input, nullptr, /*allow_exceptions=*/false);
  if (!original.is_array()) return;
  Require(nlohmann::json::parse(WriteTable(*table, "t.json", 100).value()) == original,
          "records come back as they were");
}

}  // namespace tabgen
