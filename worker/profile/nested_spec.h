// Shares one spec out among a table and the tables of its arrays' items.
#pragma once

#include "absl/status/status.h"

#include "core/table.h"
#include "tabgen/v1/spec.pb.h"

namespace tabgen {

// Refuses a spec that names a column which is not there, and removes those that it drops. An object
// or an array takes all that is inside it along.
absl::Status CheckSpecAndDrop(const v1::TableSpec& spec, Table& table);

// The part of `spec` that is about the table's own columns. Declared rules are the outermost's.
v1::TableSpec SpecOf(const Table& table, const v1::TableSpec& spec);

}  // namespace tabgen
