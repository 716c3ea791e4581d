// The database as one SQLite file.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/clock.h"

#include "server/sql/database.h"

namespace tabgen::sql {

// SQLite runs in this process, so its clock is whichever it is given.
using Clock = std::function<absl::Time()>;

// Creates the file if need be, readable by its owner alone. Readers never wait for a writer.
absl::StatusOr<std::unique_ptr<Database>> OpenSqlite(const std::string& path,
                                                     Clock clock = absl::Now);

}  // namespace tabgen::sql
