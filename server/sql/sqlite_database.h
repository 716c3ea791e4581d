// The database as one SQLite file.
#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"

#include "server/sql/database.h"

namespace tabgen::sql {

// Creates the file if need be, readable by its owner alone. Readers never wait for a writer.
absl::StatusOr<std::unique_ptr<Database>> OpenSqlite(const std::string& path, Clock clock = {});

}  // namespace tabgen::sql
