// Brings a database's schema up to date.
#pragma once

#include <span>
#include <string_view>

#include "absl/status/status.h"

#include "server/sql/database.h"

namespace tabgen::sql {

// Runs, in one transaction, the scripts that the database has not seen yet. A script is statements
// that `;` separates. FAILED_PRECONDITION if the database has seen more scripts than there are.
absl::Status Migrate(Database& database, std::span<const std::string_view> scripts);

}  // namespace tabgen::sql
